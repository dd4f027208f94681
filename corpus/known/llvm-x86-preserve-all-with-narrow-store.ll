; lockstep 1
; language: llvm
; As llvm-x86-preserve-all-loses-upper-halves, in a function that uses no wide vector.
; known: llvm:O3,cpu=x86-64-v3
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; cause: preserve_all clears the upper halves
; run: @f4(<1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1>), @wide115 = [32 x 1], nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@wide115 = dso_local global <32 x i8> zeroinitializer, align 16
@wide181 = dso_local global <16 x i8> zeroinitializer, align 16

define dso_local void @f4(<32 x i8> %0) {
  %2 = call preserve_allcc i32 @outlined8()
  store <32 x i8> %0, ptr @wide115, align 1
  ret void
}

; Function Attrs: noinline
define dso_local preserve_allcc i32 @outlined8() #0 {
  store <16 x i8> zeroinitializer, ptr @wide181, align 1
  ret i32 0
}

attributes #0 = { noinline }
