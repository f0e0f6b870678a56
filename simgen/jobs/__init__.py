"""Jobs that have a coder make a pack: generating worlds from requests, and editing them. All can be resumed.

A request's path: `api.generate` -> `GenerationJob.run` -> `RequestWorker.run` -> the coder's `RepairLoop.write` ->
`Recipe.attempt` for each world -> `WorkFolder.finish`, which publishes the pack.
"""
