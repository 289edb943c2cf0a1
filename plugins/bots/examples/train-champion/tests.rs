use crate::train::{Settings, train};

#[test]
fn the_seed_decides_the_tables() {
    let tables =
        |seed| train(&Settings { seed, steps: 2, spread: 2.0, rate: 1.0, caution: 1.0 }, |_, _| {});
    assert_eq!(tables(1), tables(1));
    assert_ne!(tables(1), tables(2));
}
