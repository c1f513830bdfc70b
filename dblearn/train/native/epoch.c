// The paper's network on one core: an epoch of training, and predictions. Start reading here.
//
// It is fast because it visits only what can matter.
//   Ink:  where an image is blank, both convolutions give what they give on a blank image. That
//         image is computed once a batch, and takes the gradient of every blank place in it.
//   Live: about a quarter of the features outlive ReLU and dropout. The dense layer and the way
//         back through conv2 visit those alone.
#include "vector.h"
#include "layout.h"
#include "step.h"
#include "conv1.h"
#include "conv2.h"
#include "dense1.h"
#include "dense2.h"

const size_t work_bytes = sizeof(Work);
const size_t weight_bytes = sizeof(Weights);

static void convolutions(const Weights *weights, Work *work, const uint8_t *pixels, Ink *ink,
                         int r) {
  find_ink(work, pixels, ink);
  conv1(weights, work, ink);
  conv2(work, r);
  erase(work, ink);
}

// The blank image goes through as a change from nothing: from zeros, and from conv2's bias.
static void blank_image(const Weights *weights, Work *work) {
  Ink *ink = work->ink + BLANK;
  transform_filters(weights, work);
  memset(work->blank, 0, sizeof work->blank);
  FOR(tile, TILES)
    FOR(q, 4) memcpy(work->blank_z[tile][q], weights->b2, sizeof weights->b2);
  convolutions(weights, work, NULL, ink, BLANK);
  finish_conv2(work);
  FOR(i, SPOTS) memcpy(work->blank[ink->spots[i].at], ink->a1[i], sizeof *ink->a1);
}

// As far as work->hidden. With no dropout nothing will come back, so the rows share one Ink.
static void forward(const Weights *weights, Work *work, const uint8_t *pixels,
                    const int64_t *images, int rows, const Dropout *dropout) {
  enum { IMAGE = C * H * W };
  memset(work->own, 0, sizeof work->own);
  FOR(r, rows) __builtin_prefetch(pixels + images[r] * IMAGE);  // their pages are found together
  FOR(r, rows) {
    if (r + 1 < rows)
      FOR(i, IMAGE / 64 + 1) __builtin_prefetch(pixels + images[r + 1] * IMAGE + 64 * i);
    convolutions(weights, work, pixels + images[r] * IMAGE, work->ink + (dropout ? r : 0), r);
  }
  finish_conv2(work);
  dense1(weights, work, rows, dropout);
}

// work->a1 and work->d1 are the blank image's. A row borrows its own spots of them and gives them
// back, so whatever gradient it sends to other spots stays with the blank image.
STAGE void convolutions_back(const Weights *weights, Work *work, int r) {
  const Ink *ink = work->ink + r;
  FOR(i, ink->count)
    UNROLLED(j, V16) {
      int at = ink->spots[i].at;
      VEC(work->a1[at], j) = VEC(ink->a1[i], j);
      VEC(work->set_aside[i], j) = VEC(work->d1[at], j);
      VEC(work->d1[at], j) = (vec){0};
    }
  conv2_back(weights, work, r);
  conv1_back(work, ink);
  FOR(i, ink->count)
    UNROLLED(j, V16) {
      int at = ink->spots[i].at;
      VEC(work->a1[at], j) = VEC(work->blank[at], j);
      VEC(work->d1[at], j) = VEC(work->set_aside[i], j);
    }
}

static void blank_image_back(const Weights *weights, Work *work) {
  FOR(tile, TILES) memcpy(work->a2[tile][BLANK], work->d_blank[tile], sizeof *work->d_blank);
  conv2_back(weights, work, BLANK);
  conv1_back(work, work->ink + BLANK);
  memset(work->winners[BLANK].due, 0, sizeof work->winners[BLANK].due);
  memset(work->d_blank, 0, sizeof work->d_blank);
  memset(work->d1, 0, sizeof work->d1);
}

// One update. Returns the loss summed over the batch.
static double update(Weights *weights, Work *work, const uint8_t *pixels, const int64_t *images,
                     int batch, const int64_t *labels, Settings *settings) {
  Dropout dropout = dropout_of(settings);
  settings->step++;
  Rule rule = rule_of(settings);
  double loss = 0;
  blank_image(weights, work);
  memcpy(work->a1, work->blank, sizeof work->a1);
  for (int first = 0; first < batch; first += ROWS) {
    int last = batch - first <= ROWS;
    int rows = last ? batch - first : ROWS;
    uint64_t active = 0;
    dropout.first = first;
    int label[ROWS];
    FOR(r, rows) label[r] = labels[images[first + r]];  // all at once, since each misses the cache
    forward(weights, work, pixels, images + first, rows, &dropout);
    FOR(r, rows) loss += dense2_back(weights, work, r, label[r], 1.0f / batch, &active);
    dense1_back(weights, work, active, dropout.scale, batch > ROWS, last ? &rule : NULL);
    EACH_BIT(r, active) convolutions_back(weights, work, r);
  }
  blank_image_back(weights, work);
  step_between(weights, work, 0, offsetof(Weights, w3), rule);
  step_between(weights, work, offsetof(Weights, b3), sizeof(Weights), rule);
  return loss;
}

// Returns the loss summed over the images. `weights` is followed by the optimiser's state: see
// step.h.
double train(Weights *weights, Work *work, const uint8_t *pixels, const int64_t *order,
             int64_t count, const int64_t *labels, Settings *settings) {
  unsigned mode = flush_subnormals();
  double loss = 0;
  lay_paper(work);
  for (int64_t at = 0; at < count; at += settings->batch) {
    int batch = count - at < settings->batch ? count - at : settings->batch;
    loss += update(weights, work, pixels, order + at, batch, labels, settings);
  }
  restore_subnormals(mode);
  return loss;
}

void predict(const Weights *weights, Work *work, const uint8_t *pixels, const int64_t *images,
             int64_t count, int64_t *classes) {
  unsigned mode = flush_subnormals();
  float logits[K];
  lay_paper(work);
  blank_image(weights, work);
  for (int64_t at = 0; at < count; at += ROWS) {
    int rows = count - at < ROWS ? count - at : ROWS;
    forward(weights, work, pixels, images + at, rows, NULL);
    FOR(r, rows) classes[at + r] = dense2(weights, work->hidden[r], logits);
  }
  restore_subnormals(mode);
}

// One image's K logits, without dropout.
void logits_of(const Weights *weights, Work *work, const uint8_t *image, float *logits) {
  int64_t first = 0, class;
  predict(weights, work, image, &first, 1, &class);
  dense2(weights, work->hidden[0], logits);
}
