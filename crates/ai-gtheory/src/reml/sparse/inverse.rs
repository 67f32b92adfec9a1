//! The entries of an inverse that lie on the pattern of its Cholesky factor (Takahashi's equations).

use ai_core::control;
use ai_core::vector::dot;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::sparse::linalg::cholesky::supernodal::SymbolicSupernodalCholesky;
use faer::{Accum, MatMut, MatRef};

use crate::reml::dense::{log_determinant, parallelism};

/// Adjacent columns of the factor that have the same rows below them, stored as one dense matrix.
#[derive(Clone, Copy)]
pub(super) struct Supernode<'a> {
    first: usize,
    pub width: usize,
    pub below: &'a [usize],
    offset: usize,
}

impl Supernode<'_> {
    fn height(&self) -> usize {
        self.width + self.below.len()
    }

    /// The position of one of its rows within a column.
    fn position(&self, row: usize) -> usize {
        if row < self.first + self.width {
            row - self.first
        } else {
            self.width + self.below.partition_point(|&other| other < row)
        }
    }

    fn column_offset(&self, column: usize) -> usize {
        self.offset + (column - self.first) * self.height()
    }
}

/// Scratch memory for [`Supernodes::invert`].
#[derive(Default)]
pub(super) struct Buffers {
    later: Vec<f64>,
    positions: Vec<usize>,
    top: Vec<f64>,
    side: Vec<f64>,
}

pub(super) struct Supernodes<'a> {
    pub nodes: Vec<Supernode<'a>>,
    /// The supernode of each column.
    owner: Vec<u32>,
}

impl<'a> Supernodes<'a> {
    pub fn new(symbolic: &'a SymbolicSupernodalCholesky<usize>) -> Self {
        let node = |index: usize| Supernode {
            first: symbolic.supernode_begin()[index],
            width: symbolic.supernode_end()[index] - symbolic.supernode_begin()[index],
            below: symbolic.supernode(index).pattern(),
            offset: symbolic.col_ptr_for_val()[index],
        };
        let nodes: Vec<Supernode> = (0..symbolic.n_supernodes()).map(node).collect();
        let owner = nodes
            .iter()
            .zip(0..)
            .flat_map(|(node, index)| std::iter::repeat_n(index, node.width))
            .collect();
        Self { nodes, owner }
    }

    /// Where the factor stores the entry that joins two of its columns.
    pub fn locate(&self, a: usize, b: usize) -> usize {
        let node = &self.nodes[self.owner[a.min(b)] as usize];
        node.column_offset(a.min(b)) + node.position(a.max(b))
    }

    pub fn log_determinant(&self, factor: &[f64]) -> f64 {
        let of_node = |node: &Supernode| {
            log_determinant(MatRef::from_column_major_slice(
                &factor[node.offset..][..node.height() * node.width],
                node.height(),
                node.width,
            ))
        };
        self.nodes.iter().map(of_node).sum()
    }

    /// Replaces the factor by the inverse, from the last supernode back to the first.
    pub fn invert(
        &self,
        values: &mut [f64],
        Buffers { later, positions, top, side }: &mut Buffers,
    ) {
        for node in self.nodes.iter().rev() {
            control::checkpoint();
            let (width, depth) = (node.width, node.below.len());
            self.gather(node.below, values, positions, later);
            let stored = &mut values[node.offset..][..node.height() * width];
            if width == 1 {
                invert_column(stored, later, side);
                continue;
            }
            let par = parallelism(width.max(depth));
            let (mut head, mut tail) =
                MatMut::from_column_major_slice_mut(stored, node.height(), width)
                    .split_at_row_mut(width);
            if top.len() < width * width {
                *top = vec![0.0; width * width];
            }
            side.resize(depth * width, 0.0);
            let mut top =
                MatMut::from_column_major_slice_mut(&mut top[..width * width], width, width);
            let mut side = MatMut::from_column_major_slice_mut(side, depth, width);
            invert_lower_triangular(top.rb_mut(), head.rb(), par);
            let (lower, upper) = (BlockStructure::TriangularLower, BlockStructure::TriangularUpper);
            let full = BlockStructure::Rectangular;
            triangular::matmul(
                side.rb_mut(),
                full,
                Accum::Replace,
                tail.rb(),
                full,
                top.rb(),
                lower,
                1.0,
                par,
            );
            matmul(
                tail.rb_mut(),
                Accum::Replace,
                MatRef::from_column_major_slice(later, depth, depth),
                side.rb(),
                -1.0,
                par,
            );
            triangular::matmul(
                head.rb_mut(),
                lower,
                Accum::Replace,
                top.rb().transpose(),
                upper,
                top.rb(),
                lower,
                1.0,
                par,
            );
            matmul(head, Accum::Add, side.rb().transpose(), tail.rb(), -1.0, par);
        }
    }

    /// The whole inverse on `rows`, all of which lie in supernodes that are done.
    fn gather(
        &self,
        rows: &[usize],
        values: &[f64],
        positions: &mut Vec<usize>,
        out: &mut Vec<f64>,
    ) {
        let order = rows.len();
        out.resize(order * order, 0.0);
        positions.resize(order, 0);
        let mut located_for = u32::MAX;
        for (index, &column) in rows.iter().enumerate() {
            let node = &self.nodes[self.owner[column] as usize];
            if located_for != self.owner[column] {
                located_for = self.owner[column];
                for (position, &row) in positions[index..].iter_mut().zip(&rows[index..]) {
                    *position = node.position(row);
                }
            }
            let stored = &values[node.column_offset(column)..];
            for (other, &position) in positions.iter().enumerate().skip(index) {
                out[index * order + other] = stored[position];
                out[other * order + index] = stored[position];
            }
        }
    }
}

/// The same equations for a supernode of one column, where calls to matrix routines would cost
/// more than the arithmetic.
fn invert_column(stored: &mut [f64], later: &[f64], side: &mut Vec<f64>) {
    let (pivot, tail) = (stored[0], &mut stored[1..]);
    side.clear();
    side.extend(tail.iter().map(|value| value / pivot));
    let mut diagonal = pivot.powi(-2);
    for (row, value) in tail.iter_mut().enumerate() {
        *value = -dot(&later[row * side.len()..], side);
        diagonal -= side[row] * *value;
    }
    stored[0] = diagonal;
}
