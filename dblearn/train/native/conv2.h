// The second convolution with its ReLU and pooling. Being linear, it is applied to a row's
// difference from the blank image, which is mostly zero, and the blank image's output is added.
//
// It is Winograd's F(2, 3) along each axis (Lavin and Gray, 2016). Four inputs and three taps are
// each turned into four points; the points' products m give the two outputs m0 + m1 + m2 and
// m1 - m2 + m3. So a tile takes 16 multiplications for each pair of channels, not 36. If only one
// rim of the tile has changed, one line of four points is enough.

enum { TOP, BOTTOM, LEFT, RIGHT, WHOLE, UNCHANGED };

INLINE void points_of_inputs(vec p[4], vec a, vec b, vec c, vec d) {
  p[0] = a - c;
  p[1] = b + c;
  p[2] = c - b;
  p[3] = d - b;
}

INLINE void points_of_taps(vec p[4], vec a, vec b, vec c) {
  p[0] = a;
  p[1] = (a + b + c) * .5f;
  p[2] = (a - b + c) * .5f;
  p[3] = c;
}

STAGE void transform_filters(const Weights *weights, Work *work) {
  float taps[9][16][32] LINED;
  FOR(out, 32)
    FOR(k, 9)
      FOR(c, 16) taps[k][c][out] = weights->w2[out][k][c];
  FOR(c, 16)
    FOR(j, V32) {
      vec t[3][4], p[4];
      UNROLLED(y, 3)
        points_of_taps(t[y], VEC(taps[3 * y][c], j), VEC(taps[3 * y + 1][c], j),
                       VEC(taps[3 * y + 2][c], j));
      UNROLLED(x, 4) {
        points_of_taps(p, t[0][x], t[1][x], t[2][x]);
        UNROLLED(y, 4) VEC(work->filters[x][y][c], j) = p[y];
      }
    }
}

#define EACH_SUM(i, j) \
  UNROLLED(i, STRIP) \
    UNROLLED(j, SPAN)

// Most of the engine's arithmetic is this loop: [tile, 16] by [16, SPAN vectors], in registers.
INLINE void add_products(vec sum[STRIP][SPAN], float points[STRIP][16], float filter[16][32],
                         int n) {
  __asm__("" ::: "memory");  // or gcc keeps a second copy of what was stored, on the stack
  NOT_UNROLLED(c, 16)
    EACH_SUM(i, j) sum[i][j] += points[i][c] * VEC(filter[c], n + j);
}

// The two outputs of a line of four points, for a strip of tiles. The filters lie `apart`.
STAGE void multiply_line(float out[2][STRIP][32], float points[4][STRIP][16],
                         float (*filters)[16][32], int apart) {
  for (int n = 0; n < V32; n += SPAN) {
    vec sum[STRIP][SPAN] = {0};
    add_products(sum, points[1], filters[apart], n);
    EACH_SUM(i, j) {
      VEC(out[1][i], n + j) = sum[i][j];  // m1
      sum[i][j] = (vec){0};
    }
    add_products(sum, points[2], filters[2 * apart], n);
    EACH_SUM(i, j) {
      vec m1 = VEC(out[1][i], n + j);
      VEC(out[1][i], n + j) = m1 - sum[i][j];  // m1 - m2
      sum[i][j] += m1;                         // m1 + m2
    }
    add_products(sum, points[0], filters[0], n);
    EACH_SUM(i, j) {
      VEC(out[0][i], n + j) = sum[i][j];
      sum[i][j] = VEC(out[1][i], n + j);
    }
    add_products(sum, points[3], filters[3 * apart], n);
    EACH_SUM(i, j) VEC(out[1][i], n + j) = sum[i][j];
  }
}

// Multiplies and pools the tiles that wait in one queue.
INLINE void flush(Work *work, int kind) {
  float (*filters)[16][32] = (void *)work->filters;  // [4 x + y]
  Queue *queue = work->queues + kind;
  if (kind == WHOLE)
    FOR(x, 4) multiply_line(work->lines[x], work->points[WHOLE + x], filters + 4 * x, 1);
  else if (kind < LEFT)
    multiply_line(work->lines[0], work->points[kind], filters + 3 * (kind - TOP), 4);
  else
    multiply_line(work->lines[0], work->points[kind], filters + 12 * (kind - LEFT), 1);

  FOR(i, queue->count) {
    int r = queue->of[i].row;
    int tile = queue->of[i].tile;
    uint32_t rights = 0, downs = 0;
    UNROLLED(j, V32) {
      vec z[4];
      UNROLLED(q, 4) z[q] = VEC(work->blank_z[tile][q], j);
      UNROLLED(k, 2) {
        vec m[4];
        int lines = kind == WHOLE ? 4 : 1;
        UNROLLED(x, lines) m[x] = VEC(work->lines[x][k][i], j);
        if (kind == WHOLE) {
          z[2 * k] += m[0] + m[1] + m[2];
          z[2 * k + 1] += m[1] - m[2] + m[3];
        } else if (kind < LEFT) {
          z[2 * (kind - TOP) + k] += m[0];  // the upper two, or the lower
        } else {
          z[2 * k + kind - LEFT] += m[0];  // the left two, or the right
        }
      }
      if (r == BLANK)
        UNROLLED(q, 4) VEC(work->blank_z[tile][q], j) = z[q];
      uint32_t right, down;
      VEC(work->a2[tile][r], j) = pool(z, &right, &down);
      rights |= right << LANES * j;
      downs |= down << LANES * j;
    }
    work->winners[r].right[tile] = rights;
    work->winners[r].down[tile] = downs;
  }
  queue->count = 0;
}

INLINE void enqueue(Work *work, int kind, int r, int tile) {
  Queue *queue = work->queues + kind;
  float (*spots)[16] = work->change + CORNER((unsigned)tile);
  int i = queue->count;
  UNROLLED(j, V16) {
    vec t[4][4], p[4];
    if (kind == WHOLE) {
      UNROLLED(y, 4) {
        float (*line)[16] = spots + y * LINE;
        points_of_inputs(t[y], VEC(line[0], j), VEC(line[1], j), VEC(line[2], j), VEC(line[3], j));
      }
      UNROLLED(x, 4) {
        points_of_inputs(p, t[0][x], t[1][x], t[2][x], t[3][x]);
        UNROLLED(y, 4) VEC(work->points[WHOLE + x][y][i], j) = p[y];
      }
    } else {
      float (*rim)[16] = spots + (kind == BOTTOM ? 3 * LINE : kind == RIGHT ? 3 : 0);
      int n = kind < LEFT ? 1 : LINE;
      points_of_inputs(p, VEC(rim[0], j), VEC(rim[n], j), VEC(rim[2 * n], j), VEC(rim[3 * n], j));
      UNROLLED(k, 4) VEC(work->points[kind][k][i], j) = p[k];
    }
  }
  queue->of[i].row = r;
  queue->of[i].tile = tile;
  queue->count = i + 1;
  if (i + 1 == STRIP) flush(work, kind);
}

// Which part of a tile's 4x4 spots has changed.
INLINE int kind_of(const uint8_t *inked) {
  static const uint8_t not_left[4] = {0, 1, 1, 1}, not_right[4] = {1, 1, 1, 0};
  uint32_t top = word(inked);
  uint32_t bottom = word(inked + 3 * LINE);
  uint32_t middle = word(inked + LINE) | word(inked + 2 * LINE);
  uint32_t all = top | middle | bottom;
  int kind = WHOLE;
  kind = all & word(not_left) ? kind : LEFT;
  kind = all & word(not_right) ? kind : RIGHT;
  kind = middle | bottom ? kind : TOP;
  kind = middle | top ? kind : BOTTOM;
  return all ? kind : UNCHANGED;
}

// Queues the changed tiles of the row that conv1 has just seen, and all of the blank image's.
STAGE void conv2(Work *work, int r) {
  int32_t tiles[UNCHANGED + 1][TILES], count[UNCHANGED + 1] = {0};
  FOR(y, H2)
    FOR(x, W2) {
      int tile = y * W2 + x;
      int kind = r == BLANK ? WHOLE : kind_of(work->inked + 2 * y * LINE + 2 * x);
      tiles[kind][count[kind]++] = tile;
      if (r != BLANK) work->own[tile] |= (uint64_t)(kind != UNCHANGED) << r;
    }
  UNROLLED(kind, WHOLE + 1)
    FOR(i, count[kind]) enqueue(work, kind, r, tiles[kind][i]);
}

STAGE void finish_conv2(Work *work) {
  UNROLLED(kind, WHOLE + 1)
    if (work->queues[kind].count) flush(work, kind);
}

// For each channel and each tile of a band: the first of the 3x3 spots under its pooling winner,
// in bytes from the start of a canvas. Found ahead, so that no load below waits for its address.
INLINE void find_winners(uint32_t offsets[32][BAND], const Winners *winners, int first) {
  UNROLLED(j, BAND / LANES) {
    uvec corner = CORNER((uvec)lanes() + (first + LANES * j));
    uvec down = ((uvec *)(winners->down + first))[j];
    uvec right = ((uvec *)(winners->right + first))[j];
    FOR(c, 32) {
      uvec line_down = -(down >> c & 1) & LINE;  // LINE or 0
      uvec spot = corner + line_down + (right >> c & 1);
      ((uvec *)offsets[c])[j] = spot * (uint32_t)sizeof(float[16]);
    }
  }
}

// Only a pooling winner that outlived ReLU and dropout has a gradient, so only those are visited.
// A channel at a time, so that its nine taps and their gradients stay in registers.
STAGE void conv2_back(const Weights *restrict weights, Work *restrict work, int r) {
  const Winners *winners = work->winners + r;
  for (int first = 0; first < TILES; first += BAND) {
    uint32_t offsets[32][BAND] LINED;
    uint64_t due[32];
    find_winners(offsets, winners, first);
    FOR(c, 32) due[c] = column(winners->due + first, BAND, c);
    FOR(c, 32)
      if (due[c])
        UNROLLED(j, V16) {
          vec g[9], taps[9];
          float bias = 0;
          UNROLLED(k, 9) {
            g[k] = VEC(work->gradient.w2[c][k], j);
            taps[k] = VEC(weights->w2[c][k], j);
          }
          EACH_BIT(i, due[c]) {
            float d = work->a2[first + i][r][c];
            float (*a1)[16] = (void *)((char *)work->a1 + offsets[c][i]);
            float (*d1)[16] = (void *)((char *)work->d1 + offsets[c][i]);
            bias += d;
            UNROLLED(k, 9) {
              g[k] += d * VEC(a1[k / 3 * LINE + k % 3], j);
              VEC(d1[k / 3 * LINE + k % 3], j) += d * taps[k];
            }
          }
          UNROLLED(k, 9) VEC(work->gradient.w2[c][k], j) = g[k];
          if (j == 0) work->gradient.b2[c] += bias;
        }
  }
}
