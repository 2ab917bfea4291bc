"""From MQTT messages and logger files to stored readings."""
