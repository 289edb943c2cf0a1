// Rhai's functions of arrays, in the part of Rhai that is compiled. They are inlined like helpers.
// One that changes its array returns the new array. `throw` leaves the call to the interpreter.

fn map(items, f) {
    let mapped = [];
    for (item, i) in items { mapped.push(f.call(item, i)); }
    mapped
}

fn filter(items, f) {
    let kept = [];
    for (item, i) in items { if f.call(item, i) { kept.push(item); } }
    kept
}

fn reduce(items, f) { reduce(items, f, ()) }

fn reduce(items, f, initial) {
    let result = initial;
    for (item, i) in items { result = f.call(result, item, i); }
    result
}

fn some(items, f) {
    let is_found = false;
    for (item, i) in items { is_found = is_found || f.call(item, i); }
    is_found
}

fn all(items, f) {
    let holds = true;
    for (item, i) in items { holds = holds && f.call(item, i); }
    holds
}

fn index_of(items, wanted) {
    if type_of(wanted) == "string" { throw; }
    let found = -1;
    for (item, i) in items {
        if found < 0 && if type_of(wanted) == "Fn" { wanted.call(item, i) } else { item == wanted } {
            found = i;
        }
    }
    found
}

fn find(items, f) {
    if type_of(f) != "Fn" { throw; }
    let i = index_of(items, f);
    if i < 0 { () } else { items[i] }
}

fn extract(items, start) { extract(items, start, items.len) }

fn extract(items, start, count) {
    if type_of(start) != "i64" || type_of(count) != "i64" { throw; }
    let first = if start < 0 { max(0, items.len + start) } else { start };
    let part = [];
    for i in first..first + min(count, items.len - first) { part.push(items[i]); }
    part
}

fn append(items, more) {
    if type_of(more) != "array" { throw; }
    let both = items;
    for item in more { both.push(item); }
    both
}

fn reverse(items) {
    let reversed = [];
    for i in 0..items.len { reversed.push(items[-1 - i]); }
    reversed
}

fn sort(items) {
    let integers = 0;
    let floats = 0;
    for item in items {
        if type_of(item) == "i64" { integers += 1; }
        if type_of(item) == "f64" && !item.is_nan() { floats += 1; }
    }
    if max(integers, floats) < items.len { throw; }
    if floats > 0 || items.len > 12 { return merge_sort(items, ()); }
    // These exchanges do not depend on the values, so they can run on vectors.
    let sorted = items;
    for end in 1..items.len {
        for i in range(end, 0, -1) {
            let a = sorted[i - 1];
            let b = sorted[i];
            sorted[i - 1] = min(a, b);
            sorted[i] = max(a, b);
        }
    }
    sorted
}

fn sort(items, f) {
    if type_of(f) != "Fn" { throw; }
    merge_sort(items, f)
}

// It makes the comparisons of the interpreter's recursive sort, the deepest level first, so the two
// agree even on a comparator that contradicts itself.
fn merge_sort(items, f) {
    let sorted = items;
    let depth = 0;
    while 1 << depth < items.len { depth += 1; }
    while depth > 0 {
        depth -= 1;
        let merged = [];
        for part in 0..1 << depth {
            let left = 0;
            let end = items.len;
            for bit in range(depth - 1, -1, -1) {
                let half = (left + end) / 2;
                if (part >> bit).is_odd { left = half; } else { end = half; }
            }
            let middle = (left + end) / 2;
            let right = middle;
            while left < middle || right < end {
                let takes_right = left == middle || right < end && precedes(f, sorted[right], sorted[left]);
                merged.push(sorted[if takes_right { right } else { left }]);
                if takes_right { right += 1; } else { left += 1; }
            }
        }
        sorted = merged;
    }
    sorted
}

fn precedes(f, a, b) {
    if f == () { return a < b; }
    let order = f.compare(a, b);
    if type_of(order) == "bool" { order } else { order * 1.0 < 0.0 }
}
