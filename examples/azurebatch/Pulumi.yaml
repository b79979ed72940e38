name: render-pool
description: An Azure Batch pool whose nodes pull images from two private registries
runtime: nodejs
