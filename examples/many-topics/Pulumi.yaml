name: many-topics
description: Twenty topics created side by side, which the demo uses to show a contained crash
runtime: nodejs
