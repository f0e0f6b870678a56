"""The preview rasteriser: deferred shading with shadows and ambient occlusion. `pipeline.py` runs its passes."""
