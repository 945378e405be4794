"""What every feature stands on: ingest, dispatch, publishing, erasure and the schedule."""
