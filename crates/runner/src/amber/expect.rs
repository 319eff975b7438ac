//! `EXPECT`. Each check gives the message that says what differed and where, if anything did.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use wavesmith_emu::format::Numeric;
use wavesmith_emu::texture::Place;

use super::buffer::Buffer;
use super::data::Number;
use super::lexer::Lexer;
use super::{Result, Script, fail, plain};

/// Amber's own defaults: for a float in a buffer, and for a colour channel that runs from 0 to 1.
const FLOAT_TOLERANCE: Tolerance = Tolerance::Percent(1e-6);
const COLOR_TOLERANCE: Tolerance = Tolerance::Absolute(0.002);
/// How many differences a message spells out.
const SHOWN: usize = 4;

/// Each with the words that go before the expected value, and the orderings that satisfy it.
const COMPARATORS: &[(&str, (&str, &[Ordering]))] = &[
    ("EQ", ("", &[Equal])),
    ("NE", ("other than ", &[Less, Greater])),
    ("LT", ("less than ", &[Less])),
    ("LE", ("at most ", &[Less, Equal])),
    ("GT", ("more than ", &[Greater])),
    ("GE", ("at least ", &[Greater, Equal])),
];

#[derive(Clone, Copy)]
enum Tolerance {
    Absolute(f64),
    Percent(f64),
}

impl Tolerance {
    fn read_all(lexer: &mut Lexer) -> Result<Vec<Self>> {
        if !lexer.eat("TOLERANCE") {
            return Ok(Vec::new());
        }
        let parse = |word: &str| match word.strip_suffix('%') {
            Some(percent) => percent.parse().ok().map(Self::Percent),
            None => word.parse().ok().map(Self::Absolute),
        };
        let first = lexer.read("a tolerance", parse)?;
        Ok(std::iter::successors(Some(first), |_| lexer.take(parse)).collect())
    }

    /// One tolerance serves every component; of several, each serves its own.
    fn of(all: &[Self], component: usize) -> Option<Self> {
        if let [only] = all { Some(*only) } else { all.get(component).copied() }
    }

    fn allows(self, found: f64, expected: f64) -> bool {
        let limit = match self {
            Self::Absolute(limit) => limit,
            Self::Percent(percent) => expected.abs() * percent / 100.0,
        };
        found == expected
            || (found.is_nan() && expected.is_nan())
            || (found - expected).abs() <= limit && expected.is_finite()
    }
}

/// The first few of the places that differ, and how many there are.
#[derive(Default)]
struct Differences {
    checked: usize,
    count: usize,
    shown: Vec<String>,
}

impl Differences {
    fn check(&mut self, holds: bool, describe: impl FnOnce() -> String) {
        self.checked += 1;
        self.count += usize::from(!holds);
        if !holds && self.shown.len() < SHOWN {
            self.shown.push(describe());
        }
    }

    fn message(&self, buffer: &str, things: &str) -> Option<String> {
        let (count, checked, shown) = (self.count, self.checked, self.shown.join("; "));
        (count > 0).then(|| format!("{buffer} differs in {count} of {checked} {things}: {shown}"))
    }
}

impl Script<'_> {
    pub(super) fn expect(&self, lexer: &mut Lexer) -> Result<Option<String>> {
        let buffer = &self.buffers[self.buffers.find(lexer)?];
        match lexer.word("IDX, EQ_BUFFER or RMSE_BUFFER")? {
            "EQ_BUFFER" => self.expect_equal(buffer, &self.buffers[self.buffers.find(lexer)?]),
            "RMSE_BUFFER" => {
                let other = &self.buffers[self.buffers.find(lexer)?];
                self.expect_close(buffer, other, lexer.keyword("TOLERANCE")?.float()?.into())
            }
            "IDX" => match (lexer.count()?, lexer.take(|word| word.parse().ok())) {
                (x, Some(y)) => self.expect_pixels(lexer, buffer, [x, y]),
                (offset, None) => self.expect_values(lexer, buffer, offset as usize),
            },
            other => fail!("the comparison {other} is not supported"),
        }
    }

    fn expect_values(&self, lexer: &mut Lexer, buffer: &Buffer, start: usize) -> Result<Option<String>> {
        let tolerances = Tolerance::read_all(lexer)?;
        let (relation, orderings) = lexer.choice(COMPARATORS)?;
        let (element, component) = (&buffer.element, buffer.element.component);
        let bytes = buffer.contents(&self.memory)?;
        // The offset may be that of any component of an element.
        let first = element.offsets.iter().position(|&offset| offset == start % element.stride).unwrap_or(0);
        let mut differences = Differences::default();
        while differences.checked == 0 || lexer.peek().is_some() {
            let index = first + differences.checked;
            let offset = start + element.offset(index) - element.offset(first);
            // A tolerance is about the float as it was written. Any other number is compared as it would be stored.
            let expected = match component.read(lexer)? {
                written @ Number::Float(_) if !tolerances.is_empty() => written,
                written => component.number(component.bits(written)),
            };
            let Some(found) = bytes.get(offset..).and_then(|bytes| component.load(bytes)) else {
                fail!("byte {offset} is past the end of {}, which has {}", buffer.name, bytes.len());
            };
            let default = matches!(found, Number::Float(_)).then_some(FLOAT_TOLERANCE);
            let tolerance = Tolerance::of(&tolerances, index % element.offsets.len()).or(default);
            let holds = match tolerance.filter(|_| orderings == [Equal] || orderings == [Less, Greater]) {
                Some(tolerance) => tolerance.allows(found.to_f64(), expected.to_f64()) == (orderings == [Equal]),
                None => found.partial_cmp(&expected).is_some_and(|ordering| orderings.contains(&ordering)),
            };
            differences.check(holds, || format!("at byte {offset}, expected {relation}{expected}, found {found}"));
        }
        Ok(differences.message(&buffer.name, "values"))
    }

    fn expect_pixels(&self, lexer: &mut Lexer, buffer: &Buffer, origin: [u32; 2]) -> Result<Option<String>> {
        let size = if lexer.eat("SIZE") { [lexer.count()?, lexer.count()?] } else { [1, 1] };
        let channels = lexer.choice(&[("EQ_RGB", 3), ("EQ_RGBA", 4)])?;
        let expected = (0..channels).map(|_| lexer.float()).collect::<Result<Vec<_>>>()?;
        let tolerances = Tolerance::read_all(lexer)?;
        let image = buffer.image(0)?;
        let [columns, rows] = [0, 1].map(|axis| origin[axis]..origin[axis].saturating_add(size[axis]));
        if columns.is_empty() || rows.is_empty() || columns.end > image.size[0] || rows.end > image.size[1] {
            fail!(
                "the rectangle is empty or not inside {}, which is {} by {}",
                buffer.name,
                image.size[0],
                image.size[1]
            );
        }
        let scale = |bits: u32| match image.format.numeric {
            Numeric::Uint => bits as f32,
            Numeric::Sint => bits.cast_signed() as f32,
            _ => f32::from_bits(bits) * 255.0,
        };
        let mut differences = Differences::default();
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let found = &image.load(&self.memory, Place::at(x, y)).map_err(plain)?.map(scale)[..channels];
            let holds = (0..channels).all(|at| {
                let [found, expected] = [found[at], expected[at]].map(|value| f64::from(value) / 255.0);
                Tolerance::of(&tolerances, at).unwrap_or(COLOR_TOLERANCE).allows(found, expected)
            });
            differences.check(holds, || format!("at ({x}, {y}), expected {expected:.0?}, found {found:.0?}"));
        }
        Ok(differences.message(&buffer.name, "pixels"))
    }

    /// Compares bits, and leaves padding out.
    fn expect_equal(&self, buffer: &Buffer, other: &Buffer) -> Result<Option<String>> {
        let mut differences = Differences::default();
        let component = buffer.element.component;
        self.for_each_pair(buffer, other, |offset, found, expected| {
            differences.check(found == expected, || {
                let [found, expected] =
                    [found, expected].map(|bytes| component.load(bytes).expect("it is a whole number"));
                format!("at byte {offset}, {} has {expected}, found {found}", other.name)
            });
        })?;
        Ok(differences.message(&buffer.name, "values"))
    }

    fn expect_close(&self, buffer: &Buffer, other: &Buffer, limit: f64) -> Result<Option<String>> {
        let value = |bytes: &[u8]| buffer.element.component.load(bytes).map_or(f64::NAN, Number::to_f64);
        let (mut sum, mut count) = (0.0, 0.0);
        self.for_each_pair(buffer, other, |_, a, b| (sum, count) = (sum + (value(a) - value(b)).powi(2), count + 1.0))?;
        let error = f64::sqrt(sum / count);
        let message =
            || format!("{} differs from {} by a root mean square of {error}, over {limit}", buffer.name, other.name);
        Ok((error.is_nan() || error > limit).then(message))
    }

    fn for_each_pair(&self, a: &Buffer, b: &Buffer, mut visit: impl FnMut(usize, &[u8], &[u8])) -> Result<()> {
        let (element, width) = (&a.element, a.element.component.bytes());
        if (element.component, &element.offsets, a.bytes) != (b.element.component, &b.element.offsets, b.bytes)
            || a.bytes == 0
        {
            fail!("{} and {} are empty, or differ in type or size", a.name, b.name);
        }
        let (left, right) = (a.contents(&self.memory)?, b.contents(&self.memory)?);
        for offset in (0..a.elements() as usize * element.offsets.len()).map(|index| element.offset(index)) {
            visit(offset, &left[offset..][..width], &right[offset..][..width]);
        }
        Ok(())
    }
}
