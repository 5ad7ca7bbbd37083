"""Problems and claims that can be decided with no reference answer."""
