"""The first stage: any format to a store of JSON Lines."""
