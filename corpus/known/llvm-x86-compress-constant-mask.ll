; lockstep 1
; language: llvm
; A compression whose mask is known to be all true gives the vector that it passes through.
; known: llvm:O0
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f() == <0, 0>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <2 x i16> @f() {
  %.splatinsert = insertelement <2 x i16> zeroinitializer, i16 0, i64 0
  %.splat = shufflevector <2 x i16> %.splatinsert, <2 x i16> zeroinitializer, <2 x i32> zeroinitializer
  %1 = icmp ult <2 x i16> %.splat, splat (i16 16)
  %2 = call <2 x i16> @llvm.experimental.vector.compress.v2i16(<2 x i16> %.splat, <2 x i1> %1, <2 x i16> splat (i16 1))
  ret <2 x i16> %2
}

declare <2 x i16> @llvm.experimental.vector.compress.v2i16(<2 x i16>, <2 x i1>, <2 x i16>)
