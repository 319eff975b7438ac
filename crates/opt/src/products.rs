//! Regroups products of three or more floats, so that the factors which several of them share are multiplied once.
//!
//! A colour times two scalars takes six multiplications as `(c * a) * b`, and four as `c * (a * b)`. The pairs of
//! factors are counted over the whole function, and each product multiplies its commonest first.
//! That depends on use counts, so it is not for the stages that compute a position.

use hashbrown::HashMap;
use std::ops::Range;
use wavesmith_ir::{Body, Draft, Flags, FloatControls, Function, Op, Rebuilder, Scalar, Stage, Type, Value};

const MOST_FACTORS: usize = 8;

struct Product {
    /// A multiplication, or a fused multiply-add.
    root: Value,
    factors: Range<usize>,
    is_negated: bool,
    /// A bit for each factor that starts a group.
    groups: u8,
}

/// A plan that a rebuild follows.
#[derive(Default)]
pub struct Products {
    /// For each value, saturating.
    uses: Vec<u8>,
    is_inner: Vec<bool>,
    /// From the last to the first.
    products: Vec<Product>,
    /// For each value: its place in `products`, if it is a root.
    places: Vec<u32>,
    factors: Vec<Value>,
    /// How many products have each [`pair`].
    pairs: HashMap<u64, usize>,
}

fn pair(a: Value, b: Value) -> u64 {
    u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0)
}

fn is_loose(body: &Body, value: Value) -> bool {
    body.ty(value) == Type::F32 && !body[value].flags.contains(Flags::EXACT)
}

impl Products {
    /// `function` must be in the scalar form, with no dead code.
    pub fn plan(&mut self, Function { entry, body }: &Function) {
        self.products.clear();
        self.places.clear();
        let strict = FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE | FloatControls::ROUND_TO_ZERO;
        if !matches!(entry.stage, Stage::Fragment | Stage::Compute) || entry.controls(Scalar::F32).intersects(strict) {
            return;
        }
        self.count_uses(body);
        self.factors.clear();
        self.pairs.clear();
        // Clearing takes as long as the table is large.
        self.pairs.shrink_to(body.len().max(1024));
        for (root, inst) in body.iter().rev() {
            if matches!(inst.op, Op::FMul | Op::Fma) && !self.is_inner[root.index()] && is_loose(body, root) {
                self.collect(body, root);
            }
        }
        let mut products = std::mem::take(&mut self.products);
        products.retain_mut(|product| self.group(body, product));
        self.places.resize(products.first().map_or(0, |last| last.root.index() + 1), u32::MAX);
        (0..).zip(&products).for_each(|(place, product)| self.places[product.root.index()] = place);
        self.products = products;
    }

    /// Nothing is moved into a loop, so a use inside one counts twice for what was made before it.
    fn count_uses(&mut self, body: &Body) {
        self.uses.clear();
        self.uses.resize(body.len(), 0);
        self.is_inner.clear();
        self.is_inner.resize(body.len(), false);
        let mut last_loop = Value(0);
        for (value, inst) in body.iter() {
            last_loop = if inst.op == Op::Loop { value } else { last_loop };
            for &arg in body.args(value) {
                self.uses[arg.index()] = self.uses[arg.index()].saturating_add(1 + u8::from(arg < last_loop));
            }
        }
    }

    fn collect(&mut self, body: &Body, root: Value) {
        let (start, mut is_negated) = (self.factors.len(), false);
        self.factors.extend([body[root].arg(0), body[root].arg(1)]);
        let mut at = start;
        while let Some(&factor) = self.factors.get(at) {
            let inst = &body[factor];
            let opens = self.uses[factor.index()] == 1 && is_loose(body, factor);
            match inst.op {
                Op::FNeg if opens => is_negated = !is_negated,
                Op::FMul if opens && self.factors.len() - start < MOST_FACTORS => self.factors.push(inst.arg(1)),
                _ => {
                    at += 1;
                    continue;
                }
            }
            (self.factors[at], self.is_inner[factor.index()]) = (inst.arg(0), true);
        }
        if self.factors.len() - start < 3 {
            return self.factors.truncate(start);
        }
        let factors = &mut self.factors[start..];
        factors.sort_unstable();
        for (index, &first) in factors.iter().enumerate() {
            // A factor that is there twice adds no pair twice.
            let is_new = |at: usize, from: usize| at == from || factors[at] != factors[at - 1];
            let seconds = (index + 1..factors.len()).filter(|&second| is_new(index, 0) && is_new(second, index + 1));
            seconds.for_each(|second| *self.pairs.entry(pair(first, factors[second])).or_default() += 1);
        }
        self.products.push(Product { root, factors: start..self.factors.len(), is_negated, groups: 0 });
    }

    /// How many products have both. Two constants are as good as shared.
    fn sharing(&self, body: &Body, a: Value, b: Value) -> usize {
        if body[a].op == Op::Const && body[b].op == Op::Const {
            return usize::MAX;
        }
        self.pairs.get(&pair(a, b)).copied().unwrap_or(0)
    }

    /// Puts the most shared factors first, in groups. Says whether any are shared.
    fn group(&mut self, body: &Body, product: &mut Product) -> bool {
        let (Range { start, end }, mut at) = (product.factors.clone(), product.factors.start);
        while end - at >= 2 {
            let pairs = (at..end).flat_map(|a| (a + 1..end).map(move |b| (a, b)));
            let counted = pairs.map(|(a, b)| (self.sharing(body, self.factors[a], self.factors[b]), a, b));
            let Some((2.., first, second)) = counted.rev().max_by_key(|pair| pair.0) else { break };
            let opened = at;
            product.groups |= 1 << (at - start);
            for picked in [first, second] {
                self.factors[at..=picked].rotate_right(1);
                at += 1;
            }
            let with_group = |this: &Self, at: usize, other: usize| {
                let members = this.factors[opened..at].iter();
                members.map(|&member| this.sharing(body, member, this.factors[other])).min().unwrap_or(0)
            };
            while let Some(next) = (at..end).rev().max_by_key(|&other| with_group(self, at, other))
                && with_group(self, at, next) > 1
            {
                self.factors[at..=next].rotate_right(1);
                at += 1;
            }
        }
        (at..end).for_each(|single| product.groups |= 1 << (single - start));
        // With one group, the last multiplication must still be left for the root.
        if product.groups == 1 {
            product.groups |= 1 << (end - 1 - start);
        }
        at > start
    }

    /// Builds the replacement of `source`, if it is a product to regroup.
    #[inline]
    pub fn rebuild(&self, r: &mut Rebuilder, source: Value) -> Option<Value> {
        let product = self.products.get(*self.places.get(source.index())? as usize)?;
        Some(self.multiply(r, product))
    }

    fn multiply(&self, r: &mut Rebuilder, product: &Product) -> Value {
        let root = r.source[product.root];
        let mul = |r: &mut Rebuilder, a, b| r.b.build(Draft::new(Op::FMul, Type::F32, &[a, b]).flags(root.flags));
        let (mut earlier, mut group) = (None, r.get(self.factors[product.factors.start]));
        for (index, &factor) in self.factors[product.factors.clone()].iter().enumerate().skip(1) {
            let factor = r.get(factor);
            if product.groups >> index & 1 == 0 {
                group = mul(r, group, factor);
            } else {
                earlier = Some(earlier.map_or(group, |earlier| mul(r, earlier, group)));
                group = factor;
            }
        }
        let earlier = earlier.expect("a product has two groups");
        let earlier = if product.is_negated { r.b.unary(Op::FNeg, earlier) } else { earlier };
        if root.op == Op::FMul {
            return mul(r, earlier, group);
        }
        let args = [earlier, group, r.get(root.arg(2))];
        r.b.build(Draft::new(Op::Fma, Type::F32, &args).flags(root.flags))
    }
}
