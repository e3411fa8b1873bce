"""Document planning (§4.3 to §5.2): which findings are told, and in what order."""
