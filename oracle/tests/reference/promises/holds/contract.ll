; run: @f(1.5, 0.25) == 0.375
define float @f(float %x, float %y) {
  %r = fmul contract float %x, %y
  ret float %r
}
