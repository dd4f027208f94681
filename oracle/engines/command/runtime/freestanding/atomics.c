/* Atomics that a target has no instruction for. There is only one thread. C may not define these
 * names, so each is given to the assembler alone. */

#define NAMED(result, name, parameters)                                                            \
  result atomic_##name parameters __asm__("__atomic_" #name);                                      \
  result atomic_##name parameters

NAMED(void, load, (word size, void *cell, void *old, int order)) { memcpy(old, cell, size); }
NAMED(void, store, (word size, void *cell, void *value, int order)) { memcpy(cell, value, size); }

NAMED(void, exchange, (word size, byte *cell, byte *value, byte *old, int order)) {
  for (word index = 0; index < size; ++index) {
    byte held = cell[index];
    cell[index] = value[index];
    old[index] = held;
  }
}

NAMED(_Bool, compare_exchange,
      (word size, void *cell, void *expected, void *value, int order, int failure_order)) {
  _Bool same = memcmp(cell, expected, size) == 0;
  memcpy(same ? cell : expected, same ? value : cell, size);
  return same;
}

#define UPDATE(type, name, result)                                                                 \
  NAMED(type, name, (type * cell, type value, int order)) {                                        \
    type old = *cell;                                                                              \
    *cell = (type)(result);                                                                        \
    return old;                                                                                    \
  }

#define ATOMICS(size, type)                                                                        \
  NAMED(type, load_##size, (type * cell, int order)) { return *cell; }                             \
  NAMED(void, store_##size, (type * cell, type value, int order)) { *cell = value; }               \
  NAMED(_Bool, compare_exchange_##size,                                                            \
        (type * cell, void *expected, type value, int order, int failure_order)) {                 \
    return atomic_compare_exchange(size, cell, expected, &value, order, failure_order);            \
  }                                                                                                \
  UPDATE(type, exchange_##size, value)                                                             \
  UPDATE(type, fetch_add_##size, old + value)                                                      \
  UPDATE(type, fetch_sub_##size, old - value)                                                      \
  UPDATE(type, fetch_and_##size, old &value)                                                       \
  UPDATE(type, fetch_nand_##size, ~(old & value))                                                  \
  UPDATE(type, fetch_or_##size, old | value)                                                       \
  UPDATE(type, fetch_xor_##size, old ^ value)

ATOMICS(8, u64)
ATOMICS(16, u128)
