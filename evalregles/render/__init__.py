"""Reports as text, Markdown, HTML, JSON, CSV and JUnit."""
