//! The population in order of fitness, kept on the device.

use anyhow::Result;

use super::kernels::{
    Kernels, MERGE_WAYS, MergeArguments, SCORE_OFFSET, SCORE_ONE, ScoreArguments, Standing, Tally,
};
use crate::device::{Buffer, Device, Pointer};
use crate::formats::settings::Settings;

pub struct Ranking<'device> {
    count: u32,
    duels: u32,
    draw_score: i64,
    standings: Buffer<'device, Standing>,
    spare: Buffer<'device, Standing>,
}

impl<'device> Ranking<'device> {
    pub fn new(device: &'device Device, settings: &Settings) -> Result<Self> {
        Ok(Self {
            count: settings.pop,
            duels: settings.eps,
            draw_score: (f64::from(settings.draw) * SCORE_ONE as f64).round() as i64,
            standings: device.zeros(settings.pop as usize)?,
            spare: device.zeros(settings.pop as usize)?,
        })
    }

    /// Ranks by a generation's tallies, and gives the standings, best first.
    pub fn rank(
        &mut self,
        kernels: &Kernels<'_>,
        tallies: &Buffer<'_, Tally>,
    ) -> Result<Pointer<Standing>> {
        let arguments = ScoreArguments {
            tallies: tallies.pointer(0),
            standings: self.standings.pointer_mut(0),
            draw_score: self.draw_score,
            duels: self.duels.into(),
        };
        kernels.score.launch(&arguments, self.count)?;
        let mut run = 1;
        while run < self.count {
            let arguments = MergeArguments {
                from: self.standings.pointer(0),
                to: self.spare.pointer_mut(0),
                count: self.count,
                run,
            };
            kernels.merge.launch(&arguments, self.count)?;
            std::mem::swap(&mut self.standings, &mut self.spare);
            run *= MERGE_WAYS;
        }
        Ok(self.standings.pointer(0))
    }

    /// The champion's number and fitness.
    pub fn champion(&self) -> Result<(u64, f64)> {
        let Standing { score, individual } = self.standings.read(0..1)?[0];
        Ok((
            individual,
            score as f64 / (SCORE_ONE * i64::from(self.duels)) as f64,
        ))
    }

    /// The mean fitness, from the whole generation's tally.
    pub fn mean(&self, total: &Tally) -> f64 {
        let duels = u64::from(self.count) * u64::from(self.duels);
        let drawn = duels - total.won - total.lost;
        let points = total.points as f64 + drawn as f64 * self.draw_score as f64;
        (points / duels as f64 - SCORE_OFFSET as f64) / SCORE_ONE as f64
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    #[test]
    fn ranks_by_score_then_by_number_at_every_size() {
        let device = Device::cpu(None).unwrap();
        for pop in [1, 2, 15, 16, 17, 255, 257, 4099] {
            let settings = Settings {
                pop,
                eps: 4,
                ..Settings::default()
            };
            // Few distinct scores, so that ties are common.
            let tally = |index: u64| Tally {
                points: index.wrapping_mul(2_654_435_761) % 7 * 40_000,
                won: index % 3,
                ..Tally::zeroed()
            };
            let tallies: Vec<Tally> = (0..=u64::from(pop)).map(tally).collect();
            let mut expected: Vec<u64> = (0..u64::from(pop)).collect();
            expected.sort_by_key(|&individual| {
                let Tally { points, won, .. } = tally(individual + 1);
                std::cmp::Reverse(points as i64 - (4 - won as i64) * SCORE_ONE)
            });

            let mut ranking = Ranking::new(&device, &settings).unwrap();
            let kernels = Kernels::find(&device, &settings).unwrap();
            ranking
                .rank(&kernels, &device.upload(&tallies).unwrap())
                .unwrap();
            let standings = ranking.standings.download().unwrap();
            let order: Vec<u64> = standings
                .iter()
                .map(|standing| standing.individual)
                .collect();
            assert_eq!(order, expected, "population {pop}");
        }
    }
}
