/// Union-find. A cluster's root is its first item.
pub(crate) struct Clusters(Vec<u32>);

impl Clusters {
    pub fn new(items: usize) -> Self {
        Self((0..items as u32).collect())
    }

    pub fn of_roots(roots: Vec<u32>) -> Self {
        Self(roots)
    }

    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    pub fn into_roots(mut self) -> Vec<u32> {
        (0..self.0.len() as u32).map(|item| self.root(item)).collect()
    }
}
