"""Studio: a local web app over the library. The server is here, and what runs in the browser is in `page/`.

`server` lists the routes, and `transport` guards and serves them. A request that takes time becomes a `task`, which
`jobs` hands to a `worker` process. `create`, `browse`, `play`, `train` and `run_status` serve the page's screens.
"""
