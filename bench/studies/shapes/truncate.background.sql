-- DDL on one leaf, which takes no lock on its parent. No reader needs that leaf.
TRUNCATE events_idle;
