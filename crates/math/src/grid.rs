//! The broad phase: a query costs by what is near it, not by the size of the level.

use crate::{Aabb, Contact, Convex, Fixed, Path, Vec3};
use glam::{I64Vec2, Vec3Swizzles};

/// Cells are 2 m wide, or as much wider as keeps their number within [`MAX_CELLS_ACROSS`].
const MIN_CELL_SHIFT: u32 = Fixed::PLACES + 1;
const MAX_CELLS_ACROSS: i64 = 64;
/// A long path is searched in at most this many pieces, nearest first.
const MAX_PIECES: i64 = 64;
/// Up to this many volumes, it is quicker to try them all than to follow a long path through the cells.
const FEW_VOLUMES: usize = 48;

/// Convex volumes, filed by the square columns of space that they reach into.
#[derive(Clone, Debug)]
pub struct Grid {
    volumes: Vec<Convex>,
    bounds: Aabb,
    shift: u32,
    last_cell: I64Vec2,
    /// Cell `n` holds `members[starts[n]..starts[n + 1]]`.
    starts: Vec<usize>,
    members: Vec<u32>,
}

/// A rectangle of cells, both corners included.
#[derive(Clone, Copy)]
struct Cells {
    min: I64Vec2,
    max: I64Vec2,
}

impl Cells {
    const NONE: Cells = Cells { min: I64Vec2::ONE, max: I64Vec2::ZERO };

    #[inline]
    fn contains(self, cell: I64Vec2) -> bool {
        cell.cmpge(self.min).all() && cell.cmple(self.max).all()
    }

    #[inline]
    fn for_each(self, mut visit: impl FnMut(I64Vec2)) {
        for y in self.min.y..self.max.y + 1 {
            for x in self.min.x..self.max.x + 1 {
                visit(I64Vec2::new(x, y));
            }
        }
    }
}

impl Grid {
    /// Files `volumes`. Queries name each by its place in this list.
    pub fn new(volumes: Vec<Convex>) -> Grid {
        let bounds =
            volumes.iter().map(|v| v.bounds).reduce(|a, b| a.union(&b)).unwrap_or_default();
        let extent = (bounds.max - bounds.min).to_bits().xz().max(I64Vec2::ZERO);
        let fits = |&shift: &u32| extent.max_element() >> shift < MAX_CELLS_ACROSS;
        let shift = (MIN_CELL_SHIFT..63).find(fits).unwrap_or(63);
        let last_cell = extent >> shift;
        let mut grid =
            Grid { volumes: Vec::new(), bounds, shift, last_cell, starts: vec![], members: vec![] };

        // A counting sort: each cell's end moves down to its start as the cell fills.
        let mut starts = vec![0; grid.index(last_cell) + 2];
        for volume in &volumes {
            grid.cells(&volume.bounds).for_each(|cell| starts[grid.index(cell)] += 1);
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut members = vec![0; starts[starts.len() - 1]];
        for (member, volume) in volumes.iter().enumerate().rev() {
            grid.cells(&volume.bounds).for_each(|cell| {
                let start = &mut starts[grid.index(cell)];
                *start -= 1;
                members[*start] = member as u32;
            });
        }
        grid.volumes = volumes;
        grid.starts = starts;
        grid.members = members;
        grid
    }

    /// The first volume that stops `path`, by the rules of [`Convex::cast`].
    pub fn cast(&self, path: Path, skin: Fixed) -> Option<(usize, Contact)> {
        let reach = path.bounds();
        let mut first: Option<(usize, Contact)> = None;
        let search = |cell, first: &mut Option<(usize, Contact)>| {
            for &member in self.members_of(cell) {
                let volume = &self.volumes[member as usize];
                if volume.bounds.touches(&reach)
                    && first.is_none_or(|(known, _)| known != member as usize)
                    && let Some(contact) = volume.cast(path, skin)
                    && first.is_none_or(|(_, known)| contact.fraction < known.fraction)
                {
                    *first = Some((member as usize, contact));
                }
            }
        };
        // Most paths are one tick of a walk.
        let start = self.cell(path.from);
        if start == self.cell(path.end()) {
            search(start, &mut first);
            return first;
        }
        let mut searched = Cells::NONE;
        for (until, cells) in self.pieces(path) {
            cells.for_each(|cell| {
                if !searched.contains(cell) {
                    search(cell, &mut first);
                }
            });
            if first.is_some_and(|(_, contact)| contact.fraction <= until) {
                break;
            }
            searched = cells;
        }
        first
    }

    /// Any volume that stops `path`, where [`Grid::cast`] finds one. The `suspect` is tried first,
    /// since what stopped one line mostly stops those beside it.
    pub fn blocker(&self, path: Path, suspect: Option<usize>) -> Option<usize> {
        let reach = path.bounds();
        let stops = |member: &usize| {
            let volume = &self.volumes[*member];
            volume.bounds.touches(&reach) && volume.cast(path, Fixed::ZERO).is_some()
        };
        suspect.filter(stops).or_else(|| match self.volumes.len() {
            count @ ..=FEW_VOLUMES => (0..count).find(stops),
            _ => self.cast(path, Fixed::ZERO).map(|(member, _)| member),
        })
    }

    /// Whether the volume that [`Grid::blocker`] has named stops `path` too.
    pub fn stops(&self, member: usize, path: Path) -> bool {
        self.volumes[member].cast(path, Fixed::ZERO).is_some()
    }

    /// The cells around each piece of `path`, with the share of the path at which the piece ends.
    #[inline]
    fn pieces(&self, path: Path) -> impl Iterator<Item = (Fixed, Cells)> {
        let reach = path.bounds();
        let span = (reach.max - reach.min).to_bits().xz().max_element();
        let pieces = (span >> (self.shift + 1).min(63)).clamp(0, MAX_PIECES - 1) + 1;
        let mut from = self.cell(path.from);
        (1..pieces + 1).map(move |piece| {
            let (until, end) = if piece == pieces {
                (Fixed::ONE, path.end())
            } else {
                let until = Fixed::ratio(piece, pieces);
                (until, path.at(until))
            };
            let to = self.cell(end);
            let cells = Cells { min: from.min(to), max: from.max(to) };
            from = to;
            (until, cells)
        })
    }

    /// Calls `visit` once with each volume whose bounds touch `region`.
    pub fn near(&self, region: &Aabb, mut visit: impl FnMut(usize, &Convex)) {
        let cells = self.cells(region);
        cells.for_each(|cell| {
            for &member in self.members_of(cell) {
                let volume = &self.volumes[member as usize];
                // Of the cells that both reach, only the first reports the volume.
                if volume.bounds.touches(region)
                    && self.cell(volume.bounds.min).max(cells.min) == cell
                {
                    visit(member as usize, volume);
                }
            }
        });
    }

    /// A volume that holds `point` by more than `depth`.
    pub fn holder(&self, point: Vec3, depth: Fixed) -> Option<usize> {
        let mut members = self.members_of(self.cell(point)).iter().map(|&member| member as usize);
        members.find(|&member| self.volumes[member].holds(point, depth))
    }

    #[inline]
    fn cell(&self, point: Vec3) -> I64Vec2 {
        let cell = (point - self.bounds.min).to_bits().xz() >> self.shift;
        cell.max(I64Vec2::ZERO).min(self.last_cell)
    }

    #[inline]
    fn cells(&self, region: &Aabb) -> Cells {
        Cells { min: self.cell(region.min), max: self.cell(region.max) }
    }

    #[inline]
    fn index(&self, cell: I64Vec2) -> usize {
        (cell.y * (self.last_cell.x + 1) + cell.x) as usize
    }

    #[inline]
    fn members_of(&self, cell: I64Vec2) -> &[u32] {
        let index = self.index(cell);
        &self.members[self.starts[index]..self.starts[index + 1]]
    }
}
