// SPDX-License-Identifier: GPL-3.0-or-later
// The words of the IR's text form, and the attributes of each kind of thing.  The printer and the
// parser both work from here.
#pragma once

#include <span>
#include <string_view>

#include "nvptx-target/ir/ir.h"

namespace gangway::ir::syntax {

inline constexpr std::string_view magic = "gangway_ir";

using Words = std::span<const std::string_view>;

template <class Enum>
inline constexpr std::string_view words[] = {""};
template <>
inline constexpr std::string_view words<Type>[] = {"none", "i1",  "i8",  "i16", "i32", "i64",
                                                   "i128", "f16", "f32", "f64", "ptr", "tuple"};
template <>
inline constexpr std::string_view words<Op>[] = {
#define OP(name, text, signature, traits) text,
#include "nvptx-target/ir/opcodes.def"
#undef OP
};
// By bit.
template <>
inline constexpr std::string_view words<Flag>[] = {
    "nsw",       "nuw",       "contract",   "fast",         "volatile", "atomic",
    "ordered",   "invariant", "restrict",   "whole_object", "scoped",   "real",
    "imaginary", "no_memory", "per_thread", "direction"};
template <>
inline constexpr std::string_view words<Space>[] = {"generic", "global", "shared", "local"};
template <>
inline constexpr std::string_view words<AliasClass>[] = {"any", "i16", "i32",    "i64",
                                                         "f32", "f64", "pointer"};
template <>
inline constexpr std::string_view words<Special>[] = {"tid.x",    "tid.y",    "ntid.x",  "ntid.y",
                                                      "ctaid.x",  "ctaid.y",  "ctaid.z", "nctaid.x",
                                                      "nctaid.y", "nctaid.z", "laneid"};
template <>
inline constexpr std::string_view words<Axis>[] = {"gang", "worker", "vector"};
template <>
inline constexpr std::string_view words<LoopAttributes::Order>[] = {"sequential", "unknown",
                                                                    "independent"};
template <>
inline constexpr std::string_view words<Linkage>[] = {"external", "weak", "internal"};
template <>
inline constexpr std::string_view words<Role>[] = {"function", "region", "plan", "parallel",
                                                   "kernel"};
template <>
inline constexpr std::string_view words<Construct>[] = {"parallel", "serial",         "kernels",
                                                        "target",   "target_general", "automatic"};

template <class Enum>
constexpr std::string_view word(Enum value) {
  return words<Enum>[static_cast<unsigned>(value)];
}

// Each of these shows the visitor every attribute beside its default, which is left out of the
// text: field(key, attribute, default), or set(key, bits, the words for the bits).

template <class Visitor, class Owner>
void value_fields(Visitor& v, Owner& a) {
  static const Attributes base;
  v.field("n", a.immediate, base.immediate);
  v.field("combiner", a.combiner, base.combiner);
  v.set("flags", a.flags, words<Flag>);
  v.field("align", a.align, base.align);
  v.field("allocation", a.allocation, base.allocation);
  v.field("space", a.space, base.space);
  v.field("alias", a.alias, base.alias);
  v.field("text", a.text, base.text);
  v.field("order", a.loop.order, base.loop.order);
  v.set("levels", a.loop.levels, words<Axis>);
  v.field("gang_chunk", a.loop.gang_chunk, base.loop.gang_chunk);
  v.field("tile", a.loop.tile, base.loop.tile);
}

template <class Visitor, class Owner>
void function_fields(Visitor& v, Owner& f) {
  static const FunctionAttributes base;
  v.field("role", f.role, base.role);
  v.field("linkage", f.linkage, base.linkage);
  v.field("source_name", f.source_name, base.source_name);
  v.field("no_inline", f.no_inline, base.no_inline);
  v.field("outlined", f.outlined, base.outlined);
  v.set("routine", f.routine_levels, words<Axis>);
  v.field("construct", f.construct, base.construct);
  v.field("num_gangs", f.sizes[gang], size_unspecified);
  v.field("num_workers", f.sizes[worker], size_unspecified);
  v.field("num_lanes", f.sizes[vector], size_unspecified);
  v.field("slots", f.slots, base.slots);
  v.field("host_key", f.host_key, base.host_key);
  v.field("initializer", f.initializer, base.initializer);
  v.field("general_body", f.general_body, base.general_body);
  v.field("vector_length", f.axes.vector_length, base.axes.vector_length);
  v.field("vector_length_varies", f.axes.vector_length_varies, base.axes.vector_length_varies);
  v.field("max_workers", f.axes.max_workers, base.axes.max_workers);
  v.field("max_threads", f.axes.max_threads, base.axes.max_threads);
  v.field("min_capability", f.min_capability, base.min_capability);
  v.field("min_blocks", f.min_blocks, base.min_blocks);
  v.set("partitioned", f.axes.partitioned, words<Axis>);
}

template <class Visitor, class Owner>
void global_fields(Visitor& v, Owner& g) {
  static const Global base;
  v.field("linkage", g.linkage, base.linkage);
  v.field("bytes", g.bytes, base.bytes);
  v.field("align", g.align, base.align);
  v.field("space", g.space, base.space);
  v.field("read_only", g.read_only, base.read_only);
  v.field("host_key", g.host_key, base.host_key);
  v.field("counterpart", g.counterpart, base.counterpart);
  v.field("initial", g.initial, base.initial);
}

// Whether a character may stand in a name without quotes.
constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '$' || c == '-' || c == '+';
}

}  // namespace gangway::ir::syntax
