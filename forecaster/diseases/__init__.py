"""Published disease models, as pure functions of weather."""
