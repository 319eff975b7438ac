//! Puts LLVM's assembly in our words.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use wavesmith_r600_isa::ALU_CLAUSE_SLOTS;

use crate::conformance::Skip;
use crate::conformance::r600::listing::{Claim, words};

const SPELLINGS: [(&str, &str); 10] = [
    ("ASHR", "ASHR_INT"),
    ("LSHR", "LSHR_INT"),
    ("LSHL", "LSHL_INT"),
    ("MULHI", "MULHI_UINT"),
    ("END_LOOP", "LOOP_END"),
    ("CONTINUE", "LOOP_CONTINUE"),
    ("LDS_CMPST", "LDS_CMP_XCHG_RET"),
    ("LDS_WRXCHG_RET", "LDS_XCHG_RET"),
    ("MUL_NON_IEEE", "MUL"),
    ("CF_END", "?"),
];

fn mnemonic(theirs: &str) -> String {
    SPELLINGS.iter().find(|row| row.0 == theirs).map_or(theirs, |row| row.1).to_owned()
}

fn is_literals(line: &str) -> bool {
    line.starts_with(|first: char| first.is_ascii_digit() || "-@".contains(first))
}

/// `T3.XW` as `R3.x__w`.
fn masked(register: &str) -> String {
    let (number, channels) = register[1..].split_once('.').unwrap_or((&register[1..], "XYZW"));
    let mask =
        "XYZW".chars().map(|channel| if channels.contains(channel) { channel.to_ascii_lowercase() } else { '_' });
    format!("R{number}.{}", mask.collect::<String>())
}

fn operand(theirs: &str, literals: &[String]) -> String {
    let core = theirs.trim_start_matches('-').trim_matches('|');
    let ours = match core.trim_end_matches('+').rsplit_once('.') {
        Some(("literal", channel)) => {
            let literal = "xyzw".find(channel).and_then(|index| literals.get(index));
            match literal.and_then(|text| text.split('(').next()?.parse::<i64>().ok()) {
                Some(value) => format!("{:#010x}", value as u32),
                None => return "?".into(),
            }
        }
        Some(("0", "0")) => "0".into(),
        Some((register, channel)) => format!("{}.{}", register.replace('T', "R"), channel.to_lowercase()),
        None => core.into(),
    };
    theirs.replace(core, &ours)
}

fn alu(line: &str, literals: &[String]) -> Claim {
    let line =
        line.replace("T(", "T[").replace(" + AR.x)", "+AR]").replace(" * 2.0", " times2").replace(" * 4.0", " times4");
    let line = line
        .replace(" / 2.0", " /2")
        .replace('*', " ")
        .replace("BS:", " BS:")
        .replace(" (MASKED)", "(MASKED)")
        .replace("MUL NON-IEEE", "MUL");
    let (mut claim, words) = (Claim { is_complete: true, ..Claim::default() }, words(&line));
    let name = words[0].trim_end_matches("_SAT");
    claim.flags.extend((name != words[0]).then(|| "CLAMP".into()));
    claim.start.push(mnemonic(name));
    if name == "GROUP_BARRIER" || name.starts_with("LDS") && words[1] != "OQAP" {
        claim.start.push("?".into());
    }
    for word in &words[1..] {
        let flag = match word.as_str() {
            "ExecMask" => "UPDATE_EXEC_MASK",
            "Pred" => "UPDATE_PRED",
            "Pred_sel_one" => "PRED_SEL_ONE",
            "Pred_sel_zero" => "PRED_SEL_ZERO",
            "times2" => "*2",
            "times4" => "*4",
            "/2" => "/2",
            "BS:VEC_021/SCL_122" => "BS:1",
            "BS:VEC_120/SCL_212" => "BS:2",
            "BS:VEC_102/SCL_221" => "BS:3",
            "BS:VEC_201" => "BS:4",
            "BS:VEC_210" => "BS:5",
            _ => {
                claim.start.push(match word.strip_suffix("(MASKED)") {
                    Some("PredicateBit" | "AR.x") => "__.x".into(),
                    Some(register) => format!("__.{}", register[register.len() - 1..].to_lowercase()),
                    None if word == "OQAP" && claim.start.len() == 1 => "__.x".into(),
                    None => operand(word, literals),
                });
                continue;
            }
        };
        claim.flags.push(flag.into());
    }
    claim
}

fn control_or_fetch(line: &str) -> Result<Claim> {
    let words = words(line);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (start, flags) = match words[..] {
        [name, gpr, source, offset, resource] if name.starts_with("VTX_READ") => {
            let offset = (offset != "0").then(|| format!("OFFSET:{offset}"));
            (format!("VFETCH {} {} RID{}", masked(gpr), operand(source, &[]), &resource[1..]), Vec::from_iter(offset))
        }
        [name, op, data, index, ..] if name.starts_with("MEM_RAT") => {
            let op = &op
                .replace("_XCHG_INT", "_XCHG")
                .strip_prefix("ATOMIC_")
                .map_or(op.into(), |atomic| format!("{atomic}_RTN"))[..];
            // It names the two channels that `MSKOR` uses, and encodes all four.
            let data = masked(if op == "MSKOR" { data.trim_end_matches(".XW") } else { data });
            // On Cayman it prints two channels and four alike.
            let data = if op == "STORE_DWORD" && data.ends_with(".xyzw") { "?" } else { &data };
            (format!("{name} {op} RAT0 {data} R{}", index[1..].trim_end_matches(".X")), Vec::new())
        }
        [name, count, address, ref locks @ ..] if name.starts_with("ALU") || name == "TEX" => {
            if count.parse::<usize>()? >= ALU_CLAUSE_SLOTS {
                bail!(Skip("LLVM makes a clause too long for its encoding"));
            }
            let locks = locks.iter().filter(|lock| !lock.ends_with("[]")).map(|&lock| lock.to_owned());
            (format!("{name} {address} {}", count.parse::<u32>()? + 1), locks.collect())
        }
        _ => (format!("{} {}", mnemonic(words[0]), words[1..].join(" ")), Vec::new()),
    };
    Ok(Claim { start: self::words(&start), flags, ..Claim::default() })
}

/// By address.
pub fn claims(assembly: &str, function: &str) -> Result<BTreeMap<usize, Claim>> {
    let body = assembly.split_once(&format!("\n{function}:")).context("the listing lacks a function")?.1;
    let lines = body.lines().take_while(|line| !line.starts_with(".Lfunc_end"));
    let lines = lines.filter_map(|line| Some(line.strip_prefix('\t')?.split(';').next()?.trim()));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('.')).collect();
    let (mut claims, mut address, mut is_alu) = (BTreeMap::new(), 0, false);
    for (index, &line) in lines.iter().enumerate() {
        if let Some((kind, start)) = line.split_once(" clause starting at ") {
            (address, is_alu) = (start.trim_end_matches(':').parse()?, kind == "ALU");
            continue;
        }
        if line != "PAD" && !is_literals(line) {
            let later =
                lines[index..].iter().skip_while(|line| !is_literals(line)).take_while(|line| is_literals(line));
            let literals: Vec<_> =
                if line.contains("literal") { later.flat_map(|line| words(line)).collect() } else { Vec::new() };
            let claim = if is_alu { alu(line, &literals) } else { control_or_fetch(line)? };
            claims.insert(address, Claim { line: line.into(), ..claim });
        }
        address += if line.starts_with("VTX_READ") { 2 } else { 1 };
    }
    Ok(claims)
}
