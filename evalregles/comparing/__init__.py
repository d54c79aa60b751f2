"""One expected value against one predicted value. Everything here is pure."""
