; lockstep 1
; language: llvm
; Lanes of fewer than eight bits are compressed as if each had a byte.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: vector.compress of odd lanes
; run: @f(<1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1>, <1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1>) == <1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <32 x i3> @f(<32 x i3> %0, <32 x i1> %1) {
  %3 = call <32 x i3> @llvm.experimental.vector.compress.v32i3(<32 x i3> %0, <32 x i1> %1, <32 x i3> zeroinitializer)
  ret <32 x i3> %3
}

declare <32 x i3> @llvm.experimental.vector.compress.v32i3(<32 x i3>, <32 x i1>, <32 x i3>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
