#include "oracle/tests/support/atomic_faults.h"

#include "backend/ir/bits.h"
#include "oracle/machine/stepped/decoder.h"

#include <llvm/Support/Memory.h>

#include <algorithm>
#include <array>
#include <optional>
#include <system_error>

namespace lockstep::oracle {
namespace {

/// The parts of an `atomicrmw` that one plain op can stand in for.
struct Update {
  const Site &site;
  Op op;
  Type type = site.body.type(site.value);
  Value pointer = site.body.operand(site.value, 0);
  Value operand = site.body.operand(site.value, 1);
  Details atomic{.ordering = Ordering::SeqCst, .alignment = ir::naturalAlignment(type)};

  Value load() const { return site.insert(Op::AtomicLoad, {pointer}, atomic, {type}); }
  Value apply(Value old) const { return site.insert(op, {old, operand}, {}, {type}); }
  Details exchanging() const {
    Details details = atomic;
    details.failureOrdering = Ordering::SeqCst;
    return details;
  }
};

std::optional<Update> updateAt(const Site &site) {
  const std::optional<Op> op = ir::findOp(ir::nameOf(site.body.details(site.value).rmw));
  if (!op || ir::shapeOf(*op) != ir::Shape::IntBinary) {
    return std::nullopt;
  }
  return Update{site, *op};
}

void yield(const Site &site, Value result) {
  site.body.setOperands(site.value, std::array{result});
  site.become(Op::Copy);
}

} // namespace

void compareAndSwapOnce(const Site &site) {
  if (const std::optional<Update> update = updateAt(site)) {
    const Value old = update->load();
    site.insert(Op::CmpXchg, {update->pointer, old, update->apply(old)}, update->exchanging(),
                {update->type, kI1});
    yield(site, old);
  }
}

void retryWithStaleValue(const Site &site) {
  const std::optional<Update> update = updateAt(site);
  if (!update) {
    return;
  }
  ir::Body &body = site.body;
  const Value first = update->load();
  const Value stale = update->apply(first);
  const Block before = body.blockOf(site.value);
  const Block after = body.splitBefore(site.value);
  const Block retry = body.createBlock();
  body.append(before, body.create(Op::Br, {}, {}, {}, std::array{retry}));
  const Value expected = body.create(Op::Phi, {update->type}, {});
  const Value seen =
      body.create(Op::CmpXchg, {update->type, kI1}, std::array{update->pointer, expected, stale},
                  update->exchanging());
  body.addIncoming(expected, first, before);
  body.addIncoming(expected, seen, retry);
  body.append(retry, expected);
  body.append(retry, seen);
  body.append(retry, body.create(Op::CondBr, {}, std::array{body.second(seen)}, {},
                                 std::array{after, retry}));
  yield(site, seen);
}

void loadThenStore(const Site &site) {
  if (const std::optional<Update> update = updateAt(site)) {
    const Value old = update->load();
    site.insert(Op::AtomicStore, {update->apply(old), update->pointer}, update->atomic);
    yield(site, old);
  }
}

void updateWiderUnlocked(const Site &site) {
  ir::Body &body = site.body;
  const bool isStore = body.op(site.value) == Op::AtomicStore;
  const std::optional<Update> update = isStore ? std::nullopt : updateAt(site);
  const Value pointer = body.operand(site.value, isStore ? 1 : 0);
  const Value operand = body.operand(site.value, isStore ? 0 : 1);
  if (body.type(operand) != kI8 || !(isStore || update)) {
    return;
  }
  const Details plain{.flags = kVolatile, .alignment = 1};
  const Value word = site.insert(Op::Load, {pointer}, plain, {kI16});
  const Value old = site.insert(Op::Trunc, {word}, {}, {kI8});
  const Value low = site.insert(Op::ZExt, {isStore ? operand : update->apply(old)}, {}, {kI16});
  const Value high =
      site.insert(Op::And, {word, body.constant(kI16, ~Bits{UINT8_MAX})}, {}, {kI16});
  site.insert(Op::Store, {site.insert(Op::Or, {high, low}, {}, {kI16}), pointer}, plain);
  site.insert(Op::Fence, {}, {.ordering = Ordering::SeqCst});
  if (isStore) {
    body.remove(site.value);
  } else {
    yield(site, old);
  }
}

void weakenStore(const Site &site) {
  Details details = site.body.details(site.value);
  details.ordering = std::min(details.ordering, Ordering::Release);
  site.body.setDetails(site.value, details);
}

void loadInHalves(const Site &site) {
  ir::Body &body = site.body;
  if (body.type(site.value) != kI128) {
    return;
  }
  const auto half = [&](unsigned index) {
    const Value pointer =
        site.insert(Op::PtrAdd, {body.operand(site.value, 0), body.constant(kI64, index)},
                    {.immediate = 8}, {kPtr});
    const Value word = site.insert(Op::AtomicLoad, {pointer},
                                   {.ordering = Ordering::SeqCst, .alignment = 8}, {kI64});
    const Value wide = site.insert(Op::ZExt, {word}, {}, {kI128});
    return site.insert(Op::Shl, {wide, body.constant(kI128, Bits{64} * index)}, {}, {kI128});
  };
  yield(site, site.insert(Op::Or, {half(0), half(1)}, {}, {kI128}));
}

void hoistLoad(const Site &site) {
  ir::Body &body = site.body;
  if (body.isLeaf(body.operand(site.value, 0)) && body.blockOf(site.value) != body.entry()) {
    body.remove(site.value);
    body.insertBefore(body.terminator(body.entry()), site.value);
  }
}

void removeLockPrefixes(const Module &module, const LoadedCode &code) {
  using llvm::sys::Memory;
  constexpr uint8_t kLock = 0xf0;
  constexpr uint8_t kIgnoredPrefix = 0x3e;
  const auto protect = [](std::span<uint8_t> bytes, unsigned flags) {
    if (const std::error_code error =
            Memory::protectMappedMemory({bytes.data(), bytes.size()}, Memory::MF_READ | flags)) {
      throw std::system_error(error);
    }
  };
  for (const FunctionId function : ir::functionsOf(module)) {
    const std::span<const uint8_t> instructions = code.instructions(module.function(function).name);
    std::span bytes(const_cast<uint8_t *>(instructions.data()), instructions.size());
    protect(bytes, Memory::MF_WRITE);
    for (size_t position = 0; position < bytes.size();) {
      const Disassembly instruction = disassemble(reinterpret_cast<uint64_t>(&bytes[position]));
      if (instruction.text.starts_with("lock ")) {
        *std::ranges::find(bytes.subspan(position), kLock) = kIgnoredPrefix;
      }
      position += instruction.size;
    }
    protect(bytes, Memory::MF_EXEC);
  }
}

} // namespace lockstep::oracle
