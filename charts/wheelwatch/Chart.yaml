apiVersion: v2
name: wheelwatch
description: Finds damaged train wheels in rail vibration, and alerts those who can act.
type: application
version: 0.1.0
appVersion: 0.1.0
# The first with a `sleep` before a pod stops.
kubeVersion: ">=1.30.0-0"
