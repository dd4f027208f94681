; lockstep 1
; language: llvm
; The fill of a vector.compress of floats goes through the wrong kind of register.
; known: llvm-22:O2,target=loongarch64
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(<0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0>, <0, 0, 0, 0, 0, 0, 0, 0>) == <0xffc00000, 0xffc00000, 0xffc00000, 0xffc00000, 0xffc00000, 0xffc00000, 0xffc00000, 0xffc00000>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <8 x float> @f(<8 x float> %0, <8 x i1> %1) {
  %3 = call <8 x float> @llvm.experimental.vector.compress.v8f32(<8 x float> %0, <8 x i1> %1, <8 x float> splat (float 0xFFF8000000000000))
  ret <8 x float> %3
}

declare <8 x float> @llvm.experimental.vector.compress.v8f32(<8 x float>, <8 x i1>, <8 x float>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
