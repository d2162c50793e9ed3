//! The game as its specification gives it, in f64, with angles and library functions.
//! It shares no code and no trick with the kernels.

use std::f64::consts::TAU;

use crate::engine::replay::TankRecord;

pub type Point = [f64; 2];
pub type Circle = (Point, f64);

const MISS: f64 = 1e9;

#[derive(Clone, Copy, Debug)]
pub struct Tank {
    pub position: Point,
    pub heading: f64,
    pub speed: f64,
    pub health: f64,
    /// This and the shell's life are in steps.
    pub reload: f64,
    pub shell: Point,
    pub shell_heading: f64,
    pub shell_life: f64,
}

impl From<TankRecord> for Tank {
    fn from(record: TankRecord) -> Self {
        let angle = |[x, y]: [f32; 2]| f64::from(y).atan2(x.into());
        Self {
            position: record.position.map(f64::from),
            heading: angle(record.heading),
            speed: record.speed.into(),
            health: record.health.into(),
            reload: record.reload.into(),
            shell: record.shell_position.map(f64::from),
            shell_heading: angle(record.shell_direction),
            shell_life: record.shell_life.into(),
        }
    }
}

pub fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

pub fn mix(keys: &[u32]) -> u32 {
    let pair = |a: u32, b: u32| {
        hash(
            a ^ hash(b)
                .wrapping_add(0x9e37_79b9)
                .wrapping_add(a << 6)
                .wrapping_add(a >> 2),
        )
    };
    keys.iter().copied().reduce(pair).unwrap()
}

pub fn gauss(key: u32) -> f64 {
    let first = f64::from((hash(key) >> 8) + 1) / f64::from(1 << 24);
    let second = f64::from(hash(key ^ 0x68bc_21eb) >> 8) / f64::from(1 << 24);
    (-2.0 * first.ln()).sqrt() * (TAU * second).cos()
}

/// The pillars, and each tank's position and heading.
pub fn spawn(mut stream: u32) -> (Vec<Circle>, [(Point, f64); 2]) {
    let mut draw = |low: f64, high: f64| {
        stream = hash(stream.wrapping_add(0x9e37_79b9));
        low + (high - low) * f64::from(stream >> 8) / f64::from(1 << 24)
    };
    let pillars: Vec<Circle> = (0..6)
        .map(|_| ([draw(14.0, 50.0), draw(6.0, 58.0)], draw(1.5, 3.5)))
        .collect();
    let tanks = [(3.0, 14.0), (50.0, 61.0)].map(|(left, right)| {
        let mut position = [0.0; 2];
        for _ in 0..16 {
            position = [draw(left, right), draw(4.0, 60.0)];
            if pillars
                .iter()
                .all(|&(centre, radius)| distance(position, centre) >= radius + 2.0)
            {
                break;
            }
        }
        #[allow(clippy::approx_constant)]
        (position, draw(-3.14159, 3.14159))
    });
    (pillars, tanks)
}

pub fn distance(from: Point, to: Point) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

pub fn wrap(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

fn ahead(from: Point, angle: f64, length: f64) -> Point {
    [
        from[0] + length * angle.cos(),
        from[1] + length * angle.sin(),
    ]
}

pub fn bearing(tank: &Tank, enemy: &Tank) -> f64 {
    let (from, to) = (tank.position, enemy.position);
    wrap((to[1] - from[1]).atan2(to[0] - from[0]) - tank.heading)
}

fn ray_to_circle(origin: Point, angle: f64, (centre, radius): Circle) -> f64 {
    let offset = [origin[0] - centre[0], origin[1] - centre[1]];
    let along = offset[0] * angle.cos() + offset[1] * angle.sin();
    let square = along * along - (distance(origin, centre).powi(2) - radius * radius);
    let hit = -along - square.sqrt();
    if square >= 0.0 && hit > 0.0 {
        hit
    } else {
        MISS
    }
}

fn ray_to_edge(origin: Point, angle: f64) -> f64 {
    let border = |from: f64, part: f64| match part {
        _ if part > 1e-6 => (64.0 - from) / part,
        _ if part < -1e-6 => -from / part,
        _ => MISS,
    };
    border(origin[0], angle.cos()).min(border(origin[1], angle.sin()))
}

/// The senses if pillars and the enemy were wider by so much, to bracket grazing rays.
pub fn senses(pillars: &[Circle], tank: &Tank, enemy: &Tank, wider: [f64; 2]) -> Vec<f64> {
    let mut senses = Vec::new();
    for ray in 0..12 {
        let angle = tank.heading + f64::from(ray) * TAU / 12.0;
        let hit = |(centre, radius): Circle, by| {
            ray_to_circle(tank.position, angle, (centre, radius + by))
        };
        let solid = (pillars.iter().map(|&pillar| hit(pillar, wider[0])))
            .fold(ray_to_edge(tank.position, angle), f64::min);
        let foe = hit((enemy.position, 1.0), wider[1]);
        senses.push(1.0 - solid.min(foe).min(40.0) / 40.0);
        senses.push(if foe < solid && foe < 40.0 {
            1.0 - foe / 40.0
        } else {
            0.0
        });
    }
    let danger = (1.0 - distance(enemy.shell, tank.position) / 10.0).max(0.0);
    senses.extend([
        tank.speed / 6.0,
        tank.health / 3.0,
        f64::from(tank.reload <= 0.0),
        enemy.health / 3.0,
        bearing(tank, enemy).sin(),
        bearing(tank, enemy).cos(),
        if enemy.shell_life > 0.0 { danger } else { 0.0 },
        1.0,
    ]);
    senses
}

pub fn net(mut weights: &[f32], hidden: usize, senses: &[f32]) -> Vec<f64> {
    let mut values: Vec<f64> = senses.iter().copied().map(f64::from).collect();
    for units in [hidden, hidden, 3] {
        let (matrix, rest) = weights.split_at(units * values.len());
        let (biases, rest) = rest.split_at(units);
        weights = rest;
        let unit = |(row, bias): (&[f32], &f32)| {
            let terms = row
                .iter()
                .zip(&values)
                .map(|(weight, value)| f64::from(*weight) * value);
            (f64::from(*bias) + terms.sum::<f64>()).tanh()
        };
        values = matrix.chunks(values.len()).zip(biases).map(unit).collect();
    }
    values
}

/// The original's timers count seconds down in f32.
fn steps_in(mut seconds: f32) -> f64 {
    let mut steps = 0.0;
    while seconds > 0.0 {
        seconds -= 0.1;
        steps += 1.0;
    }
    steps
}

/// Compares lengths, and remembers how near any comparison came to going the other way.
pub struct Referee {
    pub closest_call: f64,
    pub pushes: u32,
}

impl Referee {
    fn below(&mut self, length: f64, limit: f64) -> bool {
        self.closest_call = self.closest_call.min((length - limit).abs());
        length < limit
    }

    pub fn yardstick(&mut self, tank: &Tank, enemy: &Tank) -> [f64; 3] {
        let (angle, apart) = (
            bearing(tank, enemy),
            distance(tank.position, enemy.position),
        );
        let throttle = match (self.below(14.0, apart), self.below(apart, 8.0)) {
            (true, _) => 1.0,
            (_, true) => -0.5,
            _ => 0.0,
        };
        // Straight behind, either way round is as good.
        self.below(angle.abs(), TAU / 2.0);
        let fires = self.below(angle.abs(), 0.12) & self.below(apart, 35.0);
        [
            (2.0 * angle).clamp(-1.0, 1.0),
            throttle,
            if fires { 1.0 } else { -1.0 },
        ]
    }

    pub fn drive(&mut self, pillars: &[Circle], tank: &mut Tank, actions: [f32; 3]) {
        let [turn, throttle, fire] = actions.map(f64::from);
        tank.heading = wrap(tank.heading + turn * 2.5 * 0.1);
        tank.speed += 0.3 * (6.0 * throttle - tank.speed);
        tank.position = ahead(tank.position, tank.heading, tank.speed * 0.1)
            .map(|coordinate| coordinate.clamp(1.0, 63.0));
        for &(centre, radius) in pillars {
            if self.below(distance(tank.position, centre), radius + 1.0) {
                let outward = (tank.position[1] - centre[1]).atan2(tank.position[0] - centre[0]);
                tank.position = ahead(centre, outward, radius + 1.0);
                tank.speed /= 2.0;
                self.pushes += 1;
            }
        }
        tank.reload -= 1.0;
        if fire > 0.0 && tank.reload <= 0.0 && tank.shell_life <= 0.0 {
            tank.shell = ahead(tank.position, tank.heading, 1.2);
            tank.shell_heading = tank.heading;
            tank.shell_life = steps_in(1.2);
            tank.reload = steps_in(1.0);
        }
    }

    pub fn fly(&mut self, pillars: &[Circle], tank: &mut Tank, enemy: &mut Tank) {
        for _ in 0..2 {
            if tank.shell_life <= 0.0 {
                return;
            }
            tank.shell = ahead(tank.shell, tank.shell_heading, 1.5);
            let shell = tank.shell;
            if shell
                .iter()
                .any(|coordinate| self.below(32.0, (coordinate - 32.0).abs()))
                || pillars
                    .iter()
                    .any(|&(centre, radius)| self.below(distance(shell, centre), radius))
            {
                tank.shell_life = 0.0;
            } else if self.below(distance(shell, enemy.position), 1.0) {
                enemy.health -= 1.0;
                tank.shell_life = 0.0;
            }
        }
        tank.shell_life = (tank.shell_life - 1.0).max(0.0);
    }
}
