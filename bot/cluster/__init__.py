"""Gateways and workers, which share PostgreSQL and RabbitMQ."""
