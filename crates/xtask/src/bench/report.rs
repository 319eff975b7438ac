//! The benchmark's tables, in Markdown so that they can go into the manual as they are.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::radv::Measurement;
use super::{Args, Row};

type Ratio = fn(&Measurement, &Measurement) -> f64;

const SPEED_UP: Ratio = |ours, radv| radv.time.cpu / ours.time.cpu;
const WALL_SPEED_UP: Ratio = |ours, radv| radv.time.wall / ours.time.wall;
const INSTRUCTIONS: Ratio = |ours, radv| f64::from(ours.instructions) / f64::from(radv.instructions);
const CODE_BYTES: Ratio = |ours, radv| f64::from(ours.code_bytes) / f64::from(radv.code_bytes);
const WAVES: Ratio = |ours, radv| f64::from(ours.waves_per_simd) / f64::from(radv.waves_per_simd);

/// A row with RADV's measurement of it.
type Pair<'a> = (&'a Row, &'a Measurement);

pub fn print(rows: &[Row], failures: &[(PathBuf, String)], args: &Args) {
    let pairs: Vec<Pair> = rows.iter().filter_map(|row| Some((row, row.radv.as_ref().ok()?))).collect();
    print_means(&pairs);
    let times = |(row, radv): Pair| format!("{:.2} ms against {:.2}", 1e3 * row.ours.time.cpu, 1e3 * radv.time.cpu);
    let counts = |(row, radv): Pair| format!("{} against {}", row.ours.instructions, radv.instructions);
    let waves = |(row, radv): Pair| format!("{} against {}", row.ours.waves_per_simd, radv.waves_per_simd);
    print_worst("Longest compiles", &pairs, args.worst, |ours, _| ours.time.cpu, times);
    print_worst("Least speed-up", &pairs, args.worst, |ours, radv| -SPEED_UP(ours, radv), times);
    print_worst("Most instructions beside ACO's", &pairs, args.worst, INSTRUCTIONS, counts);
    print_worst("Fewest waves beside ACO's", &pairs, args.worst, |ours, radv| -WAVES(ours, radv), waves);
    if args.passes {
        print_passes(rows);
    }
    let radv_failures = rows.iter().filter_map(|row| Some((&row.file, row.radv.as_ref().err()?)));
    print_failures("entry points are left out because RADV fails", radv_failures);
    print_failures("modules are missing because we fail", failures.iter().map(|(file, cause)| (file, cause)));
}

fn print_means(pairs: &[Pair]) {
    let (mut subsets, mut stages) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for &pair in pairs {
        let folder = pair.0.file.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
        subsets.entry(folder.to_string_lossy()).or_default().push(pair);
        stages.entry(pair.0.stage.into()).or_default().push(pair);
    }
    let not_vertex = pairs.iter().copied().filter(|pair| pair.0.stage != "vertex").collect();
    let totals = [("fragment, compute".into(), not_vertex), ("all".into(), pairs.to_vec())];
    println!("Geometric means. Speed-up is RADV's time over ours; the other ratios are ours over RADV's.\n");
    println!(
        "| shaders           | count | speed-up | by wall clock | ns per SPIR-V op | instructions | bytes | waves | use scratch |"
    );
    println!(
        "|-------------------|------:|---------:|--------------:|-----------------:|-------------:|------:|------:|------------:|"
    );
    for (name, group) in subsets.into_iter().chain(stages).chain(totals).filter(|(_, group)| !group.is_empty()) {
        let mean = |ratio: Ratio| geometric_mean(group.iter().map(|(row, radv)| ratio(&row.ours, radv)));
        let pace =
            geometric_mean(group.iter().map(|(row, _)| 1e9 * row.ours.time.cpu / f64::from(row.spirv_instructions)));
        let ours = group.iter().filter(|(row, _)| row.ours.scratch_bytes > 0).count();
        let scratch = format!("{ours} to {}", group.iter().filter(|(_, radv)| radv.scratch_bytes > 0).count());
        let [cpu, wall, instructions, bytes, waves] =
            [SPEED_UP, WALL_SPEED_UP, INSTRUCTIONS, CODE_BYTES, WAVES].map(mean);
        println!(
            "| {name:17} | {:5} | {cpu:8.2} | {wall:13.2} | {pace:16.0} | {instructions:12.3} | {bytes:5.3} | {waves:5.3} | {scratch:>11} |",
            group.len()
        );
    }
    println!();
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn print_worst(title: &str, pairs: &[Pair], count: usize, badness: Ratio, figures: impl Fn(Pair) -> String) {
    let mut pairs = pairs.to_vec();
    pairs.sort_by(|a, b| badness(&b.0.ours, b.1).total_cmp(&badness(&a.0.ours, a.1)));
    println!("{title}:");
    for &pair in pairs.iter().take(count) {
        println!("- {}: {} {}", figures(pair), pair.0.file.display(), pair.0.entry);
    }
    println!();
}

/// The mean share counts every shader alike, as the geometric mean does.
fn print_passes(rows: &[Row]) {
    let mut passes: Vec<(&str, f64, f64)> = Vec::new();
    for row in rows {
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
