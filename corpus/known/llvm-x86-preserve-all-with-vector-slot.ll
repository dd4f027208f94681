; lockstep 1
; language: llvm
; As llvm-x86-preserve-all-loses-upper-halves, in a function that loads an aggregate.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: preserve_all clears the upper halves
; run: @f2(<1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1>), @g6 = [32 x 1], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g6 = dso_local global [32 x i8] zeroinitializer, align 64

define dso_local void @f2(<32 x i8> %0) {
  call preserve_allcc void @outlined4()
  store <32 x i8> %0, ptr @g6, align 64
  ret void
}

; Function Attrs: noinline
define dso_local preserve_allcc void @outlined4() #0 {
  %1 = alloca { <32 x i8>, i16 }, align 32
  %2 = load volatile { <32 x i8>, i16 }, ptr %1, align 32
  ret void
}

attributes #0 = { noinline }
