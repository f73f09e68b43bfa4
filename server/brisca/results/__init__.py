"""Standings, ratings and sequential tests: functions of results."""
