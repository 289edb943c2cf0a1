//! The builtin `champion` as a plugin, for any host that knows `tetris.h`.

tetris_sdk::export!(raw: tetris_bots::Champion, versus: tetris_bots::VersusChampion);
