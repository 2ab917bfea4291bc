"""The copy of readings, risks and messages in InfluxDB or VictoriaMetrics."""
