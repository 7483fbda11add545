use super::Entity;

/// Sorts entities and joins those that overlap.
///
/// A joined entity covers all of its parts, so that no piece of a value shows. It is named after the part with the
/// highest confidence, then the longest, then the first given, and is routine only if every part is.
pub fn merge(mut entities: Vec<Entity>) -> Vec<Entity> {
    entities.retain(|entity| entity.start < entity.end);
    entities.sort_by_key(|entity| entity.start);
    let mut merged: Vec<Entity> = Vec::with_capacity(entities.len());
    let mut best = (0.0, 0);
    for entity in entities {
        let rank = (entity.confidence, entity.range().len());
        match merged.last_mut() {
            Some(last) if entity.start < last.end => {
                last.end = last.end.max(entity.end);
                last.routine &= entity.routine;
                if rank > best {
                    best = rank;
                    *last = Entity { start: last.start, end: last.end, routine: last.routine, ..entity };
                }
            }
            _ => {
                best = rank;
                merged.push(entity);
            }
        }
    }
    merged
}

/// Adds `more` to some entities that have been merged.
pub(super) fn merge_into(entities: &mut Vec<Entity>, more: impl IntoIterator<Item = Entity>) {
    let count = entities.len();
    entities.extend(more);
    if entities.len() > count {
        *entities = merge(std::mem::take(entities));
    }
}
