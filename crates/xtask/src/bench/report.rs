//! The benchmark's tables, in Markdown so that they can go into the manual as they are.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::measurement::Measurement;
use super::{Args, Row};

pub type Ratio = fn(&Measurement, &Measurement) -> f64;

const SPEED_UP: Ratio = |ours, radv| radv.time.cpu / ours.time.cpu;
const WALL_SPEED_UP: Ratio = |ours, radv| radv.time.wall / ours.time.wall;
pub const INSTRUCTIONS: Ratio = |ours, radv| f64::from(ours.instructions) / f64::from(radv.instructions);
pub const CODE_BYTES: Ratio = |ours, radv| f64::from(ours.code_bytes) / f64::from(radv.code_bytes);
const WAVES: Ratio = |ours, radv| ours.waves_per_simd / radv.waves_per_simd;
pub const CYCLES: Ratio = |ours, radv| ours.cycles as f64 / radv.cycles as f64;
const BUSY_CYCLES: Ratio = |ours, radv| ours.busy_cycles as f64 / radv.busy_cycles as f64;

/// A ratio says little about a shader with no more instructions than this.
const SMALL: u32 = 100;
/// With this many times fewer instructions, ACO has found that the shader's result does not depend on most of it.
const FOLDED: u32 = 10;

/// A row with RADV's measurement of it.
pub type Pair<'a> = (&'a Row, &'a Measurement);

pub fn pairs(rows: &[Row]) -> Vec<Pair<'_>> {
    rows.iter().filter_map(|row| Some((row, row.radv.as_ref().ok()?))).collect()
}

pub fn print(rows: &[Row], failures: &[(PathBuf, String)], args: &Args) {
    let pairs = pairs(rows);
    print_means(&pairs);
    print_correlations(&pairs);
    let times = |(row, radv): Pair| format!("{:.2} ms against {:.2}", 1e3 * row.ours.time.cpu, 1e3 * radv.time.cpu);
    let counts = |(row, radv): Pair| format!("{} against {}", row.ours.instructions, radv.instructions);
    let waves = |(row, radv): Pair| format!("{} against {}", row.ours.waves_per_simd, radv.waves_per_simd);
    print_worst("Longest compiles", &pairs, args.worst, |ours, _| ours.time.cpu, times);
    print_worst("Least speed-up", &pairs, args.worst, |ours, radv| -SPEED_UP(ours, radv), times);
    let large: Vec<Pair> = pairs.iter().copied().filter(|(row, _)| row.ours.instructions > SMALL).collect();
    print_worst(&format!("Most instructions beside ACO's, if over {SMALL}"), &large, args.worst, INSTRUCTIONS, counts);
    let cycles = |(row, radv): Pair| format!("{} against {}", row.ours.cycles, radv.cycles);
    print_worst("Most cycles beside ACO's", &pairs, args.worst, CYCLES, cycles);
    print_worst("Fewest waves beside ACO's", &pairs, args.worst, |ours, radv| -WAVES(ours, radv), waves);
    if args.passes {
        print_passes(rows);
    }
    let radv_failures = rows.iter().filter_map(|row| Some((&row.file, row.radv.as_ref().err()?)));
    print_failures("entry points are left out because RADV fails", radv_failures);
    print_failures("modules are missing because we fail", failures.iter().map(|(file, cause)| (file, cause)));
}

/// The subsets, the stages and the whole. Vertex code is judged in linked pairs, so lone vertex shaders count only in
/// their own row.
pub fn groups<'a>(pairs: &[Pair<'a>]) -> [Vec<(&'a str, Vec<Pair<'a>>)>; 3] {
    let (mut subsets, mut stages) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    let judged: Vec<Pair> = pairs.iter().copied().filter(|pair| pair.0.stage != "vertex").collect();
    judged.iter().for_each(|&pair| subsets.entry(pair.0.subset()).or_default().push(pair));
    pairs.iter().for_each(|&pair| stages.entry(pair.0.stage).or_default().push(pair));
    let is_folded = |(row, radv): &Pair| row.ours.instructions > FOLDED * radv.instructions;
    let unfolded = Vec::from_iter(judged.iter().copied().filter(|pair| !is_folded(pair)));
    let unfolded = Some(("less what ACO folds", unfolded)).filter(|(_, group)| group.len() < judged.len());
    let whole = [("all but lone vertex", judged)].into_iter().chain(unfolded).filter(|(_, group)| !group.is_empty());
    [Vec::from_iter(subsets), Vec::from_iter(stages), Vec::from_iter(whole)]
}

pub fn mean(group: &[Pair], ratio: Ratio) -> f64 {
    geometric_mean(group.iter().map(|(row, radv)| ratio(&row.ours, radv)))
}

fn print_means(pairs: &[Pair]) {
    println!("Geometric means. Speed-up is RADV's time over ours; the other ratios are ours over RADV's.\n");
    println!(
        "| shaders             | count | speed-up | by wall clock | ns per SPIR-V op | instructions | bytes | cycles |  busy | waves |   spill | use scratch |"
    );
    println!(
        "|---------------------|------:|---------:|--------------:|-----------------:|-------------:|------:|-------:|------:|------:|--------:|------------:|"
    );
    for (name, group) in groups(pairs).into_iter().flatten() {
        let pace =
            geometric_mean(group.iter().map(|(row, _)| 1e9 * row.ours.time.cpu / f64::from(row.spirv_instructions)));
        let count = |has: fn(&Measurement) -> bool| {
            let ours = group.iter().filter(|(row, _)| has(&row.ours)).count();
            format!("{ours} to {}", group.iter().filter(|(_, radv)| has(radv)).count())
        };
        let (spill, scratch) = (count(|code| code.spills > 0), count(|code| code.scratch_bytes > 0));
        let [cpu, wall, instructions, bytes, cycles, busy, waves] =
            [SPEED_UP, WALL_SPEED_UP, INSTRUCTIONS, CODE_BYTES, CYCLES, BUSY_CYCLES, WAVES]
                .map(|ratio| mean(&group, ratio));
        println!(
            "| {name:19} | {:5} | {cpu:8.2} | {wall:13.2} | {pace:16.0} | {instructions:12.3} | {bytes:5.3} | {cycles:6.3} | {busy:5.3} | {waves:5.3} | {spill:>7} | {scratch:>11} |",
            group.len()
        );
    }
    println!();
}

fn print_correlations(pairs: &[Pair]) {
    let lone = || pairs.iter().filter(|(row, _)| row.stage != "linked pair").map(|&(_, radv)| radv);
    let latency = rank_correlation(&Vec::from_iter(lone().map(|code| [code.cycles, code.latency.into()])));
    let busy = rank_correlation(&Vec::from_iter(lone().map(|code| [code.busy_cycles, code.inverse_throughput.into()])));
    println!(
        "Rank correlation on ACO's code: {latency:.3} of our cycles with its latency, \
        {busy:.3} of our busy cycles with its inverse throughput.\n"
    );
}

/// Spearman's, with ties sharing their mean rank.
fn rank_correlation(points: &[[u64; 2]]) -> f64 {
    let [x, y] = [0, 1].map(|axis| {
        let mut sorted = Vec::from_iter(points.iter().map(|point| point[axis]));
        sorted.sort_unstable();
        let centred_rank = |value: u64| {
            let ends = sorted.partition_point(|&other| other < value) + sorted.partition_point(|&other| other <= value);
            (ends as f64 - sorted.len() as f64) / 2.0
        };
        Vec::from_iter(points.iter().map(|point| centred_rank(point[axis])))
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn print_worst(title: &str, pairs: &[Pair], count: usize, badness: Ratio, figures: impl Fn(Pair) -> String) {
    let mut pairs = pairs.to_vec();
    pairs.sort_by(|a, b| badness(&b.0.ours, b.1).total_cmp(&badness(&a.0.ours, a.1)));
    println!("{title}:");
    for &pair in pairs.iter().take(count) {
        println!("- {}: {} {}", figures(pair), pair.0.file.display(), pair.0.stage);
    }
    println!();
}

/// The mean share counts every shader alike, as the geometric mean does.
fn print_passes(rows: &[Row]) {
    let mut passes: Vec<(&str, f64, f64)> = Vec::new();
    let rows = Vec::from_iter(rows.iter().filter(|row| !row.passes.is_empty()));
    for row in &rows {
        let whole: f64 = row.passes.iter().map(|(_, seconds)| seconds).sum();
        for &(pass, seconds) in &row.passes {
            let at = passes.iter().position(|known| known.0 == pass).unwrap_or(passes.len());
            passes.resize(passes.len().max(at + 1), (pass, 0.0, 0.0));
            passes[at].1 += seconds;
            passes[at].2 += seconds / whole / rows.len() as f64;
        }
    }
    println!("| pass                 | total ms | mean share |\n|----------------------|---------:|-----------:|");
    for (pass, seconds, share) in passes {
        println!("| {pass:20} | {:8.1} | {:9.1}% |", 1e3 * seconds, 1e2 * share);
    }
    println!();
}

fn print_failures<'a>(heading: &str, failures: impl Iterator<Item = (&'a PathBuf, &'a String)>) {
    let failures: Vec<_> = failures.collect();
    println!("{} {heading}.", failures.len());
    for (file, cause) in failures {
        println!("- {}: {cause}", file.display());
    }
}

#[test]
fn the_mean_is_geometric() {
    assert!((geometric_mean([0.5, 4.0, 32.0].into_iter()) - 4.0).abs() < 1e-12);
}

#[test]
fn only_ranks_count_in_the_correlation() {
    assert_eq!(rank_correlation(&[[1, 10], [2, 11], [3, 900]]), 1.0);
    assert_eq!(rank_correlation(&[[1, 900], [2, 11], [3, 10]]), -1.0);
    assert!((rank_correlation(&[[1, 1], [2, 1], [3, 2]]) - 0.75f64.sqrt()).abs() < 1e-12);
}
