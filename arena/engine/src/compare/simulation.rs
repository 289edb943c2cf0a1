//! The stopping rule's errors and power, over seeded runs with scores as skewed as real ones.
//! `--nocapture` shows the figures that `docs/improving.md` quotes.

use tetris_sdk::Rng;

use super::judge::{Conclusion, Judge, Margin};
use crate::model::draws::{normal, uniform};

const RUNS: usize = 500;
const MAX_GAMES: u64 = 1000;

/// Draws a score whose mean is 1.
type Scores = fn(&mut Rng) -> f64;

/// A game that ends by topping out.
fn exponential(rng: &mut Rng) -> f64 {
    -uniform(rng).ln()
}

fn log_normal(rng: &mut Rng) -> f64 {
    (1.5 * normal(rng) - 1.125).exp()
}

/// Its variance is infinite.
fn pareto(rng: &mut Rng) -> f64 {
    uniform(rng).powf(-1.0 / 1.5) / 3.0
}

/// A game that ends by the clock.
fn steady(rng: &mut Rng) -> f64 {
    1.0 + 0.01 * normal(rng)
}

/// A steady game, but for a top-out at some moment of one in 50.
fn rarely_topping_out(rng: &mut Rng) -> f64 {
    steady(rng) / 0.99 * if uniform(rng) < 0.02 { uniform(rng) } else { 1.0 }
}

/// One game in 20 is lost outright.
fn sometimes_crashing(rng: &mut Rng) -> f64 {
    steady(rng) / 0.95 * f64::from(uniform(rng) > 0.05)
}

const SHAPES: [(&str, Scores); 6] = [
    ("exponential", exponential),
    ("log-normal", log_normal),
    ("Pareto", pareto),
    ("steady", steady),
    ("rare top-outs", rarely_topping_out),
    ("crashes", sometimes_crashing),
];

struct Runs(Vec<Judge>);

impl Runs {
    /// The first contestant's mean is `lead` more than the second's, as a share.
    fn simulate(name: &str, [a, b]: [impl Fn(&mut Rng) -> f64; 2], lead: f64, margin: f64) -> Self {
        let mut rng = Rng::new(1);
        let run = |_| {
            let mut judge = Judge::new(Margin::Percent(margin));
            while !judge.is_decided() && judge.evidence().pairs() < MAX_GAMES {
                judge.add([5000.0 * (1.0 + lead) * a(&mut rng), 5000.0 * b(&mut rng)]);
            }
            judge
        };
        let mut runs = Self((0..RUNS).map(run).collect());
        runs.0.sort_by_key(|judge| judge.evidence().pairs());
        let [better, worse, same] = [Conclusion::Better, Conclusion::Worse, Conclusion::Same]
            .map(|one| 100.0 * runs.share(one));
        println!(
            "{name}, {:+}%: better {better:.1}%, worse {worse:.1}%, same {same:.1}%; median {} pairs",
            100.0 * lead,
            runs.0[RUNS / 2].evidence().pairs()
        );
        runs
    }

    fn share(&self, verdict: Conclusion) -> f64 {
        self.0.iter().filter(|judge| judge.verdict() == verdict).count() as f64 / RUNS as f64
    }

    fn called_different(&self) -> f64 {
        self.share(Conclusion::Better) + self.share(Conclusion::Worse)
    }
}

/// With no margin a run never stops early as `Same`, so it has every chance to err.
#[test]
fn equal_contestants_are_called_different_in_at_most_5_percent_of_runs() {
    for (name, scores) in SHAPES {
        assert!(Runs::simulate(name, [scores; 2], 0.0, 0.0).called_different() <= 0.05, "{name}");
    }
}

#[test]
fn so_are_those_with_equal_means_and_unlike_risks() {
    let risky: [(_, Scores); 5] = [
        ("rare top-outs against steady", rarely_topping_out),
        ("crashes against steady", sometimes_crashing),
        ("exponential against steady", exponential),
        ("log-normal against steady", log_normal),
        ("Pareto against steady", pareto),
    ];
    for (name, scores) in risky {
        assert!(
            Runs::simulate(name, [scores, steady], 0.0, 0.0).called_different() <= 0.05,
            "{name}"
        );
    }
}

#[test]
fn so_are_real_contestants_whose_scores_are_scaled_to_one_mean() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/compare/scores.txt");
    let text = std::fs::read_to_string(path).unwrap();
    let read = |line: &str| {
        let (name, scores) = line.split_once(": ").unwrap();
        let scores: Vec<f64> = scores.split(' ').map(|score| score.parse().unwrap()).collect();
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        (name.to_owned(), Vec::from_iter(scores.iter().map(|score| score / mean)))
    };
    let real: Vec<_> = text.lines().skip(1).map(read).collect();
    assert_eq!(real.len(), 6);
    // Each meets the steadiest and the most variable of them.
    for (first, second) in [(0, 3), (1, 3), (2, 3), (4, 3), (5, 3), (1, 4), (2, 4)] {
        let draw = |index: usize| {
            let scores = &real[index].1;
            move |rng: &mut Rng| {
                scores[(uniform(rng) * scores.len() as f64) as usize % scores.len()]
            }
        };
        let name = format!("{} against {}", real[first].0, real[second].0);
        assert!(
            Runs::simulate(&name, [first, second].map(draw), 0.0, 0.0).called_different() <= 0.05,
            "{name}"
        );
    }
}

/// Shows that the simulation can catch a rule that is not valid.
#[test]
fn an_ordinary_interval_looked_at_after_every_pair_errs_far_more() {
    let mut rng = Rng::new(1);
    let errs = |_: &usize| {
        let (mut sum, mut squares) = (0.0, 0.0);
        (1..=MAX_GAMES).any(|pairs| {
            let difference = exponential(&mut rng) - exponential(&mut rng);
            (sum, squares) = (sum + difference, squares + difference * difference);
            pairs >= 10 && sum.abs() > 1.96 * f64::sqrt(squares)
        })
    };
    let share = (0..RUNS).filter(errs).count() as f64 / RUNS as f64;
    println!("an ordinary interval: different {:.1}%", 100.0 * share);
    assert!(share > 0.3);
}

#[test]
fn a_real_lead_is_found() {
    let leads: [(_, Scores, _, _); 7] = [
        ("exponential", exponential, 1.0, 0.99),
        ("exponential", exponential, 0.25, 0.9),
        ("exponential", exponential, 0.1, 0.1),
        ("log-normal", log_normal, 0.5, 0.3),
        ("steady", steady, 0.1, 0.99),
        ("steady", steady, 0.02, 0.95),
        ("rare top-outs", rarely_topping_out, 0.03, 0.95),
    ];
    for (name, scores, lead, power) in leads {
        let runs = Runs::simulate(name, [scores; 2], lead, 2.0);
        assert!(
            runs.share(Conclusion::Better) >= power && runs.share(Conclusion::Worse) < 0.01,
            "{name}"
        );
    }
}

#[test]
fn the_same_is_said_of_equals_and_seldom_of_a_lead_as_large_as_the_margin() {
    assert!(Runs::simulate("steady", [steady; 2], 0.0, 2.0).share(Conclusion::Same) > 0.99);
    assert!(
        Runs::simulate("exponential", [exponential; 2], 0.0, 25.0).share(Conclusion::Same) > 0.9
    );
    assert!(
        Runs::simulate("exponential", [exponential; 2], -0.25, 25.0).share(Conclusion::Same)
            <= 0.05
    );
    let unseen_risk =
        Runs::simulate("crashes against steady", [sometimes_crashing, steady], -0.05, 5.0);
    assert!(unseen_risk.share(Conclusion::Same) <= 0.05);
}
