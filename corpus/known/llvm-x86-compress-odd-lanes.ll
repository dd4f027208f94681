; lockstep 1
; language: llvm
; A compression of odd lanes loses a lane of the vector that it passes through.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: vector.compress of odd lanes
; run: @f(<1, 1, 1, 1>, <0, 0, 0, 0>) == <1, 1, 1, 1>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <4 x i38> @f(<4 x i38> %0, <4 x i1> %1) {
  %3 = call <4 x i38> @llvm.experimental.vector.compress.v4i38(<4 x i38> %0, <4 x i1> %1, <4 x i38> %0)
  ret <4 x i38> %3
}

declare <4 x i38> @llvm.experimental.vector.compress.v4i38(<4 x i38>, <4 x i1>, <4 x i38>)
