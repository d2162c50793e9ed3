//! Whole generations: breeding against the model, and devices against each other.

use std::sync::atomic::AtomicBool;

use super::{model, trained_net};
use crate::device::Device;
use crate::engine::{Footprint, Island, Outcomes};
use crate::formats::settings::{Brain, Pairing, Settings};
use crate::formats::state::Snapshot;

static GO_ON: AtomicBool = AtomicBool::new(false);

fn small() -> Settings {
    Settings {
        pop: 12,
        eps: 9,
        steps: 90,
        elite: 2,
        every: 1,
        cap: 2,
        yard: 0,
        seed: 8,
        ..Settings::default()
    }
}

type History = (Vec<(u64, Option<Outcomes>, Vec<Outcomes>)>, Snapshot);

fn history(device: &Device, settings: &Settings) -> History {
    let mut island = Island::seeded(device, settings).unwrap();
    island.set_ladder(&[island.champion().unwrap()]).unwrap();
    let evolve = |_| {
        let generation = island.evolve(false, &GO_ON).unwrap().unwrap();
        (generation.digest, generation.yardstick, generation.ladder)
    };
    ((0..3).map(evolve).collect(), island.snapshot().unwrap())
}

fn assert_same_bits(device: &Device, base: &Settings) {
    let reference = Device::cpu(Some(1)).unwrap();
    for hidden in Settings::HIDDEN_WIDTHS {
        for brain in [Brain::Int8, Brain::F32] {
            for pairing in [Pairing::Shared, Pairing::Solo] {
                let settings = Settings {
                    hidden,
                    brain,
                    pairing,
                    ..base.clone()
                };
                assert!(
                    history(device, &settings) == history(&reference, &settings),
                    "{settings:?}"
                );
            }
        }
    }
}

#[test]
fn portable_vectors_give_the_same_bits() {
    assert_same_bits(&Device::portable_cpu().unwrap(), &small());
}

#[test]
#[ignore = "needs an NVIDIA card and a build with nvcc"]
fn a_card_gives_the_same_bits() {
    assert_same_bits(
        &Device::card(0).unwrap(),
        &Settings {
            eps: 75,
            yard: 2,
            ..small()
        },
    );
}

#[test]
fn nets_are_seeded_and_bred_from_the_specifications_keys() {
    let (device, settings) = (Device::cpu(None).unwrap(), small());
    let weights = settings.shape().weights();
    let mut island = Island::seeded(&device, &settings).unwrap();
    let first = island.snapshot().unwrap();
    for (index, &weight) in (0..).zip(&first.population) {
        assert!((f64::from(weight) - 0.3 * model::gauss(model::mix(&[8, index]))).abs() < 1e-6);
    }
    assert_eq!(first.hall[..weights], first.population[..weights]);

    // With a quarter of the population as its elite, the next one shows the parents in rank order.
    let settings = Settings {
        elite: settings.pop / 4,
        pairing: Pairing::Solo,
        ..settings
    };
    island = Island::seeded(&device, &settings).unwrap();
    island.evolve(true, &GO_ON).unwrap();
    let second = island.snapshot().unwrap();
    let nets: Vec<&[f32]> = second.population.chunks(weights).collect();
    for (child, net) in (0..).zip(&nets) {
        if child < settings.elite {
            assert!(
                first
                    .population
                    .chunks(weights)
                    .any(|parent| parent == *net)
            );
            continue;
        }
        let rank = model::hash(model::mix(&[8 ^ 0x5bd1_e995, 0, child])) % settings.elite;
        for (index, (weight, inherited)) in (0..).zip(net.iter().zip(nets[rank as usize])) {
            let noise = 0.03 * model::gauss(model::mix(&[8, 0, child, index]));
            assert!((f64::from(weight - inherited) - noise).abs() < 1e-6);
        }
    }
    assert_eq!(&second.hall[weights..], nets[0]);
}

#[test]
fn weights_wander_off_in_a_solo_pairing_and_stay_small_in_a_shared_one() {
    let device = Device::cpu(None).unwrap();
    let size = |pairing| {
        // With one step, nothing but the aim tells nets apart.
        let settings = Settings {
            pairing,
            pop: 32,
            elite: 1,
            steps: 1,
            sigma: 0.5,
            ..small()
        };
        let mut island = Island::seeded(&device, &settings).unwrap();
        for _ in 0..100 {
            island.evolve(false, &GO_ON).unwrap();
        }
        let weights = island.snapshot().unwrap().population;
        (weights.iter().map(|weight| weight * weight).sum::<f32>() / weights.len() as f32).sqrt()
    };
    assert!(size(Pairing::Solo) > 3.0);
    assert!((1.0..1.25).contains(&size(Pairing::Shared)));
}

#[test]
fn the_best_net_becomes_champion() {
    let device = Device::cpu(None).unwrap();
    let mut island = Island::seeded(
        &device,
        &Settings {
            spar: 1.0,
            steps: 300,
            ..small()
        },
    )
    .unwrap();
    assert_eq!(island.migrate(&[trained_net()]).unwrap(), 1);
    island.evolve(true, &GO_ON).unwrap();
    assert_eq!(island.champion().unwrap(), trained_net());
}

#[test]
fn opponents_come_from_where_the_shares_say() {
    let device = Device::cpu(None).unwrap();
    for pairing in [Pairing::Shared, Pairing::Solo] {
        // Whether putting another net in the hall, and on the ladder, changes the generation.
        let uses = |spar, lad| {
            let settings = Settings {
                pairing,
                spar,
                lad,
                cap: 1,
                ..small()
            };
            let digest = |in_hall: bool, on_ladder: bool| {
                let mut island = Island::seeded(&device, &settings).unwrap();
                let plain = island.champion().unwrap();
                let net = |other| if other { trained_net() } else { plain.clone() };
                island.import(&net(in_hall)).unwrap();
                island.set_ladder(&[net(on_ladder)]).unwrap();
                island.evolve(true, &GO_ON).unwrap().unwrap().digest
            };
            let base = digest(false, false);
            (digest(true, false) != base, digest(false, true) != base)
        };
        assert_eq!(uses(1.0, 0.0), (false, false));
        assert_eq!(uses(0.5, 0.0), (true, false));
        assert_eq!(uses(0.5, 0.5), (false, true));
        assert_eq!(uses(0.0, 0.5), (true, true));
    }
}

#[test]
fn a_shared_pairing_gives_twins_one_fitness_and_a_solo_pairing_does_not() {
    let device = Device::cpu(None).unwrap();
    let spread = |pairing| {
        let mut island = Island::seeded(
            &device,
            &Settings {
                pairing,
                elite: 1,
                ..small()
            },
        )
        .unwrap();
        island
            .migrate(&vec![island.champion().unwrap(); 11])
            .unwrap();
        let generation = island.evolve(true, &GO_ON).unwrap().unwrap();
        generation.best - generation.mean
    };
    assert!(spread(Pairing::Shared).abs() < 1e-12);
    assert!(spread(Pairing::Solo) > 0.01);
}

#[test]
fn a_stop_leaves_the_last_whole_generation() {
    let device = Device::cpu(None).unwrap();
    let mut island = Island::seeded(&device, &small()).unwrap();
    let before = island.snapshot().unwrap();
    assert!(
        island
            .evolve(false, &AtomicBool::new(true))
            .unwrap()
            .is_none()
    );
    assert!(island.snapshot().unwrap() == before);
}

#[test]
fn memory_stays_within_half_again_of_the_originals() {
    for hidden in Settings::HIDDEN_WIDTHS {
        for (pop, cap) in [(1, 1), (2048, 4096), (81_920, 1), (1, 4096)] {
            let settings = Settings {
                pop,
                cap,
                hidden,
                ..Settings::default()
            };
            let original = 4 * settings.shape().weights() as u64 * u64::from(2 * pop + cap);
            assert!(2 * Footprint::of(&settings, 0).total <= 3 * original);
        }
    }
}
