//! Variables in scopes. Each arm of a branch is run, undone and then merged, at a cost that depends
//! on what the arm wrote and not on how many variables exist.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::Value;

const CACHE: usize = 0;

/// `None` is a variable that was unset, which hides the outer scopes' but not the cache's.
type Scope = FxHashMap<Rc<str>, Option<Value>>;
type Key = (usize, Rc<str>);

/// What one arm left behind.
#[derive(Default)]
pub struct Changes(FxHashMap<Key, Option<Value>>);

pub struct Mark(usize);

pub struct Variables {
    scopes: Vec<Scope>,
    /// What each write replaced, while an arm is open.
    journal: Vec<(Key, Option<Option<Value>>)>,
    open_arms: usize,
}

impl Variables {
    pub fn new() -> Self {
        Self { scopes: vec![Scope::default(); 2], journal: Vec::new(), open_arms: 0 }
    }

    pub fn depth(&self) -> usize {
        self.scopes.len() - 1
    }

    pub fn push(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn pop(&mut self) {
        self.scopes.pop();
    }

    fn seen_from(&self, depth: usize, name: &str) -> Option<&Value> {
        let scopes = &self.scopes[depth.min(1)..=depth];
        scopes.iter().rev().find_map(|scope| scope.get(name))?.as_ref()
    }

    pub fn normal(&self, name: &str) -> Option<&Value> {
        self.seen_from(self.depth(), name)
    }

    pub fn cached(&self, name: &str) -> Option<&Value> {
        self.seen_from(CACHE, name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.normal(name).or_else(|| self.cached(name))
    }

    /// Like `get`, but where the normal variable may be unset, the cache shows through.
    pub fn on_any_path(&self, name: &str) -> Option<Value> {
        match (self.normal(name), self.cached(name)) {
            (Some(normal), Some(cached)) if normal.maybe => Value::join(Some(normal), Some(cached)),
            (normal, cached) => normal.or(cached).cloned(),
        }
    }

    pub fn set_at(&mut self, depth: usize, name: &str, value: Option<Value>) {
        self.write((depth, name.into()), value);
    }

    fn write(&mut self, key: Key, value: Option<Value>) {
        let old = self.scopes[key.0].insert(key.1.clone(), value);
        if self.open_arms > 0 {
            self.journal.push((key, old));
        }
    }

    pub fn set(&mut self, name: &str, value: Option<Value>) {
        self.set_at(self.depth(), name, value);
    }

    pub fn set_cached(&mut self, name: &str, value: Option<Value>) {
        self.set_at(CACHE, name, value);
    }

    /// `PARENT_SCOPE`, which the current scope does not see.
    pub fn set_in_parent(&mut self, name: &str, value: Option<Value>) {
        if self.depth() > 1 {
            self.set(name, self.normal(name).cloned());
            self.set_at(self.depth() - 1, name, value);
        }
    }

    pub fn begin_arm(&mut self) -> Mark {
        self.open_arms += 1;
        Mark(self.journal.len())
    }

    /// Undoes the arm. The scopes are the ones that it began with.
    pub fn end_arm(&mut self, mark: Mark) -> Changes {
        self.open_arms -= 1;
        let mut changes = Changes::default();
        for (key, old) in self.journal.drain(mark.0..).rev() {
            let Some(scope) = self.scopes.get_mut(key.0) else { continue };
            let last = match old {
                Some(old) => scope.insert(key.1.clone(), old),
                None => scope.remove(&key.1),
            };
            changes.0.entry(key).or_insert(last.flatten());
        }
        changes
    }

    /// Goes on as if any one of the arms had run.
    pub fn merge(&mut self, arms: Vec<Changes>) {
        let count = arms.len();
        let mut merged: FxHashMap<Key, (Option<Value>, usize)> = FxHashMap::default();
        for (key, value) in arms.into_iter().flat_map(|arm| arm.0) {
            merged
                .entry(key)
                .and_modify(|it| *it = (Value::join(it.0.as_ref(), value.as_ref()), it.1 + 1))
                .or_insert((value, 1));
        }
        // An inner scope's old value may be an outer one's, so inner scopes are written first.
        let mut merged: Vec<_> = merged.into_iter().collect();
        merged.sort_by_key(|(key, _)| std::cmp::Reverse(key.0));
        for (key, (mut value, writers)) in merged {
            if writers < count {
                value = Value::join(value.as_ref(), self.seen_from(key.0, &key.1));
            }
            self.write(key, value);
        }
    }
}
