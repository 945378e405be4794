"""The running bot: takes events in, keeps rooms up to date, and sends posts out."""
