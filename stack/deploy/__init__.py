"""`make check-deploy`: the image, the Compose file and the chart, without a Docker engine."""
