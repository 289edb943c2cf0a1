// Rhai's methods of arrays, in the part of Rhai that is compiled. They are inlined like helpers.
//
// Nothing here is copied unless `copy` says so, and `throw` leaves the call to the interpreter. The
// compiler itself has `len`, `push`, `pad`, `truncate`, `move_element` and `sort` without arguments.
// `f.arity(n)` is the least number of parameters, from n on, that `f` can be called with.

fn visit(f, item, i) {
    const fixed = item;
    if f.arity(0) == 0 { fixed.call(f) } else if f.arity(0) == 1 { f.call(item) } else { f.call(item, i) }
}

fn passes(f, item, i) { visit(f, item, i) == true }

fn fold(f, result, item, i) {
    const fixed = item;
    if f.arity(1) == 1 { return fixed.call(f, result); }
    if f.arity(1) == 2 { f.call(result, item) } else { f.call(result, item, i) }
}

// An index from either end, moved to the nearest place in the array or just past it.
fn offset(length, index) {
    if type_of(index) != "i64" { throw; }
    if index < 0 { max(0, length + index) } else { min(index, length) }
}

fn map(f) {
    let mapped = [];
    for (item, i) in this { mapped.push(visit(f, item, i)); }
    mapped
}

fn filter(f) {
    let kept = [];
    for (item, i) in this { if passes(f, item, i) { kept.push(copy(item)); } }
    kept
}

fn for_each(f) {
    for i in 0..this.len { if f.arity(0) == 0 { this[i].call(f); } else { this[i].call(f, i); } }
}

fn reduce(f) { this.reduce(f, ()) }

fn reduce(f, initial) {
    let result = initial;
    for (item, i) in this { result = fold(f, result, item, i); }
    result
}

fn reduce_rev(f) { this.reduce_rev(f, ()) }

fn reduce_rev(f, initial) {
    let result = initial;
    for i in range(this.len - 1, -1, -1) { result = fold(f, result, this[i], i); }
    result
}

fn zip(others, f) {
    if type_of(others) != "array" { throw; }
    let zipped = [];
    for i in 0..min(this.len, others.len) {
        zipped.push(if f.arity(2) == 2 { f.call(this[i], others[i]) } else { f.call(this[i], others[i], i) });
    }
    zipped
}

fn some(f) {
    let is_found = false;
    for (item, i) in this { is_found = is_found || passes(f, item, i); }
    is_found
}

fn all(f) {
    let holds = true;
    for (item, i) in this { holds = holds && passes(f, item, i); }
    holds
}

fn contains(wanted) {
    let is_found = false;
    for item in this { is_found = is_found || item == wanted; }
    is_found
}

fn index_of(wanted) {
    let found = -1;
    for (item, i) in this {
        if found < 0 && if type_of(wanted) == "Fn" { passes(wanted, item, i) } else { item == wanted } {
            found = i;
        }
    }
    found
}

fn find(f) {
    let i = this.index_of(f);
    if i < 0 { () } else { copy(this[i]) }
}

fn find_map(f) {
    for (item, i) in this {
        let found = visit(f, item, i);
        if found != () { return found; }
    }
}

fn equals(others) {
    if this.len != others.len { return false; }
    let holds = true;
    for (item, i) in this { holds = holds && item == others[i]; }
    holds
}

fn get(index) {
    let at = offset(this.len, index);
    if at < this.len { copy(this[at]) }
}

fn set(index, item) {
    let at = offset(this.len, index);
    if at < this.len { this[at] = item; }
}

fn extract(start) {
    if !is_range(start) { return this.extract(start, this.len); }
    let first = max(0, range_start(start));
    this.extract(first, max(first, range_end(start)) - first)
}

fn extract(start, count) {
    if type_of(count) != "i64" { throw; }
    let first = offset(this.len, start);
    let part = [];
    for i in first..first + min(count, this.len - first) { part.push(copy(this[i])); }
    part
}

fn concat(more) {
    let both = [];
    for item in this { both.push(copy(item)); }
    for item in more { both.push(copy(item)); }
    both
}

fn append(more) {
    if type_of(more) != "array" { throw; }
    for item in more { this.push(item); }
}

fn insert(index, item) {
    let at = offset(this.len, index);
    this.push(item);
    this.move_element(this.len - 1, at);
}

fn pop() {
    if this.len == 0 { return; }
    let last = this[-1];
    this.truncate(this.len - 1);
    last
}

fn shift() { this.remove(0) }

fn remove(index) {
    if index < -this.len || index >= this.len { return; }
    this.move_element(offset(this.len, index), this.len - 1);
    this.pop()
}

fn clear() { this.truncate(0); }

fn chop(length) { this = this.extract(max(0, this.len - max(0, length))); }

fn split(index) {
    let rest = this.extract(offset(this.len, index));
    this.truncate(offset(this.len, index));
    rest
}

fn reverse() {
    let reversed = [];
    for i in 0..this.len { reversed.push(this[-1 - i]); }
    this = reversed;
}

fn dedup() {
    let kept = [];
    let last = ();
    for (item, i) in this { if i == 0 || last != item { kept.push(item); last = item; } }
    this = kept;
}

fn partition(f, is_kept) {
    let kept = [];
    let others = [];
    for (item, i) in this { if passes(f, item, i) == is_kept { kept.push(item); } else { others.push(item); } }
    this = kept;
    others
}

fn retain(f) { this.partition(f, true) }

fn drain(f) { this.partition(f, false) }

fn sort_by(f) { this.sort(f); }

// It makes the comparisons of the interpreter's sort, in the same order.
fn sort(f) {
    let from = [];
    let to = [];
    for item in this { from.push(item); to.push(item); }
    let length = from.len;
    let run = 1;
    while run < length {
        let left = 0;
        while left < length {
            let middle = min(left + run, length);
            let end = min(middle + run, length);
            let right = middle;
            for at in left..end {
                let takes_right = left == middle || right < end && precedes(f, from[right], from[left]);
                to[at] = from[if takes_right { right } else { left }];
                if takes_right { right += 1; } else { left += 1; }
            }
            left = end;
        }
        let merged = to;
        to = from;
        from = merged;
        run *= 2;
    }
    this = from;
}

fn order(f) {
    let sorted = copy(this);
    sorted.sort(f);
    sorted
}

fn order_by(f) { this.order(f) }

fn order() {
    let sorted = copy(this);
    sorted.sort();
    sorted
}

fn precedes(f, a, b) {
    let order = f.call(a, b);
    if type_of(order) == "bool" { return order; }
    if type_of(order) != "i64" && type_of(order) != "f64" { throw; }
    order < 0
}
