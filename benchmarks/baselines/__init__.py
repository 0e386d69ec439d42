"""Two scripts that write what `peppa build --features resnet50,mfcc` writes, with none of its code.

They do less: no trimming, sync, tagging by voice or speech removal.
"""
