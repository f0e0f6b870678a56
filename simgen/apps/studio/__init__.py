"""Studio: a local web app over the library. The server is here, and what runs in the browser is in `page/`."""
