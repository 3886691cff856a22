apiVersion: v2
name: tallybus
description: Answers questions about your data with exact tables and charts, as services on NATS
version: 0.1.0
appVersion: 0.1.0
