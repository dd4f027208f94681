#include "backend/c/handles.h"

#include <algorithm>
#include <vector>

// The helpers of abi.h.
using namespace lockstep;
using namespace lockstep::c;

namespace {

const CType &cTypeOf(const ls_module *module, ls_ctype type) {
  require(type.index < module->cTypes.size(), "the C type is not one of this module");
  return module->cTypes[type.index];
}

std::vector<CType> cTypesOf(const ls_module *module, const ls_ctype *types, size_t count) {
  std::vector<CType> converted;
  for (const ls_ctype type : listOf(types, count)) {
    converted.push_back(cTypeOf(module, type));
  }
  return converted;
}

CPrototype prototypeOf(const ls_module *module, const ls_cprototype *prototype) {
  require(prototype != nullptr, "the prototype is null");
  CPrototype converted{.params = cTypesOf(module, prototype->params, prototype->param_count),
                       .variadic = prototype->variadic};
  if (prototype->result != nullptr) {
    converted.result = cTypeOf(module, *prototype->result);
  }
  return converted;
}

template <typename Make> ls_ctype addCType(ls_module *module, Make make) {
  return guarded(module, [&] {
    module->cTypes.push_back(make());
    require(module->cTypes.back().isValid(),
            "a C type has a scalar that C lacks, is too large, or has a member outside its size");
    return ls_ctype{static_cast<uint32_t>(module->cTypes.size() - 1)};
  });
}

} // namespace

ls_ctype ls_ctype_scalar(ls_module *module, ls_type type, uint8_t extension) {
  return addCType(module, [&] { return CType(fromC(type), fromC(extension, Extension::Zero)); });
}

ls_ctype ls_ctype_struct(ls_module *module, const ls_ctype *members, size_t count) {
  return addCType(module, [&] { return CType::structOf(cTypesOf(module, members, count)); });
}

ls_ctype ls_ctype_union(ls_module *module, const ls_ctype *members, size_t count) {
  return addCType(module, [&] { return CType::unionOf(cTypesOf(module, members, count)); });
}

ls_ctype ls_ctype_array(ls_module *module, ls_ctype element, uint32_t count) {
  return addCType(module, [&] { return CType::arrayOf(cTypeOf(module, element), count); });
}

ls_ctype ls_ctype_with_layout(ls_module *module, uint32_t size, uint16_t alignment,
                              const ls_ctype *members, const uint32_t *offsets, size_t count) {
  return addCType(module, [&] {
    const std::span<const uint32_t> places = listOf(offsets, count);
    std::vector<CType::Member> placed;
    for (const CType &member : cTypesOf(module, members, count)) {
      placed.push_back({member, places[placed.size()]});
    }
    return CType::withLayout(size, alignment, placed);
  });
}

uint32_t ls_ctype_offset(ls_module *module, ls_ctype type, size_t member) {
  return guarded(module, [&] {
    const std::span<const uint32_t> offsets = cTypeOf(module, type).offsets();
    require(member < offsets.size(), "the C type has no member of that number");
    return offsets[member];
  });
}

ls_cclass ls_classify(ls_module *module, ls_ctype type) {
  return guarded(module, [&] {
    const CType &own = cTypeOf(module, type);
    const CClass passing = classify(own);
    ls_cclass converted{own.size(), own.alignment(), passing.inMemory, passing.parts.size()};
    for (size_t index = 0; index < passing.parts.size(); ++index) {
      converted.part_types[index] = toC(passing.parts[index].type);
      converted.part_offsets[index] = passing.parts[index].offset;
    }
    return converted;
  });
}

ls_signature ls_add_c_signature(ls_module *module, const ls_cprototype *prototype) {
  return guarded(module, [&] {
    const Signature signature = signatureOf(prototypeOf(module, prototype));
    return ls_signature{module->module.addSignature(signature).index};
  });
}

ls_value ls_call_c(ls_builder *b, const ls_cprototype *prototype, ls_value callee,
                   const ls_value *arguments, size_t count, const ls_ctype *extra) {
  return guarded(b, [&] {
    const CPrototype converted = prototypeOf(b->owner, prototype);
    const size_t unnamed =
        converted.variadic ? count - std::min(count, converted.params.size()) : 0;
    return toC(callC(b->builder, converted, fromC(callee), fromC(arguments, count),
                     cTypesOf(b->owner, extra, unnamed)));
  });
}

void ls_receive_c(ls_builder *b, const ls_cprototype *prototype, ls_value *parameters) {
  if (prototype != nullptr && parameters != nullptr) {
    std::fill_n(parameters, prototype->param_count, failure<ls_value>());
  }
  guarded(b, [&] {
    const std::vector<Value> values = receiveC(b->builder, prototypeOf(b->owner, prototype));
    require(parameters != nullptr || values.empty(), "there is no place for the parameters");
    std::ranges::transform(values, parameters, [](Value value) { return toC(value); });
  });
}

void ls_return_c(ls_builder *b, const ls_cprototype *prototype, ls_value result) {
  guarded(b, [&] { returnC(b->builder, prototypeOf(b->owner, prototype), fromC(result)); });
}

ls_value ls_va_arg_c(ls_builder *b, ls_value list, ls_ctype type) {
  return guarded(b, [&] { return toC(vaArgC(b->builder, fromC(list), cTypeOf(b->owner, type))); });
}
