#include "isotp.h"

#include <string.h>

// The high half of a frame's first byte, and the low half of a flow control's.
enum { SINGLE = 0x00, FIRST = 0x10, CONSECUTIVE = 0x20, FLOW_CONTROL = 0x30 };
enum { FLOW_CONTINUE, FLOW_WAIT };
// The most that a frame of each kind carries.
enum { SINGLE_BYTES = 7, FIRST_BYTES = 6, CONSECUTIVE_BYTES = 7 };
enum { PATIENCE_MS = 1000, LONGEST_GAP_MS = 127, PADDING = 0xCC };

static struct frame padded_frame(uint8_t first_byte) {
    struct frame frame = {VCAN0, RESPONSE_ID, 8, {first_byte}};
    memset(frame.data + 1, PADDING, 7);
    return frame;
}

static void begin(struct transfer *transfer, uint64_t now_ms, size_t length) {
    transfer->length = length;
    transfer->done = FIRST_BYTES;
    transfer->sequence = 1;
    transfer->gives_up_ms = now_ms + PATIENCE_MS;
}

// How many bytes its next frame carries: none if it has ended, or if the tester has gone silent.
static size_t next_count(const struct transfer *transfer, uint64_t now_ms) {
    if (transfer->done >= transfer->length || now_ms >= transfer->gives_up_ms) return 0;
    size_t left = transfer->length - transfer->done;
    return left < CONSECUTIVE_BYTES ? left : CONSECUTIVE_BYTES;
}

static void advance(struct transfer *transfer, uint64_t now_ms, size_t count) {
    transfer->done += count;
    transfer->sequence = (transfer->sequence + 1) % 16;
    transfer->gives_up_ms = now_ms + PATIENCE_MS;
}

static void take_first(struct transfer *request, uint64_t now_ms, const struct frame *frame,
                       struct queue *sent) {
    size_t length = (frame->data[0] & 0x0F) << 8 | frame->data[1];
    if (frame->length < 8 || length <= SINGLE_BYTES) return;
    begin(request, now_ms, length);
    memcpy(request->bytes, frame->data + 2, FIRST_BYTES);
    struct frame flow = padded_frame(FLOW_CONTROL | FLOW_CONTINUE);
    flow.data[1] = flow.data[2] = 0; // All the rest, with no gaps.
    queue_add(sent, flow);
}

// Returns whether the request is now whole.
static bool take_consecutive(struct transfer *request, uint64_t now_ms, const struct frame *frame) {
    size_t count = next_count(request, now_ms);
    if (count == 0 || frame->length <= count) return false;
    if ((frame->data[0] & 0x0F) != request->sequence) {
        request->length = 0;
        return false;
    }
    memcpy(request->bytes + request->done, frame->data + 1, count);
    advance(request, now_ms, count);
    return request->done == request->length;
}

static void take_flow_control(struct isotp *link, uint64_t now_ms, const struct frame *frame) {
    if (frame->length < 3 || link->frames_allowed > 0 || next_count(&link->response, now_ms) == 0) return;
    uint8_t flow = frame->data[0] & 0x0F, block_size = frame->data[1], gap = frame->data[2];
    link->response.gives_up_ms = now_ms + PATIENCE_MS;
    if (flow == FLOW_CONTINUE) {
        link->frames_allowed = block_size > 0 ? block_size : SIZE_MAX;
        // F1 to F9 are tenths of a millisecond. Any other value above 7F is reserved.
        link->gap_ms = gap <= LONGEST_GAP_MS ? gap : gap >= 0xF1 && gap <= 0xF9 ? 1 : LONGEST_GAP_MS;
    } else if (flow != FLOW_WAIT) {
        link->response.length = 0;
    }
}

size_t isotp_receive(struct isotp *link, uint64_t now_ms, const struct frame *frame, const uint8_t **request,
                     struct queue *sent) {
    uint8_t kind = frame->data[0] & 0xF0;
    if (kind == SINGLE) {
        *request = frame->data + 1;
        return frame->data[0] < frame->length ? frame->data[0] : 0;
    }
    // A request to every ECU at once must fit one frame.
    if (frame->id == FUNCTIONAL_ID) return 0;
    if (kind == FIRST) take_first(&link->request, now_ms, frame, sent);
    if (kind == FLOW_CONTROL) take_flow_control(link, now_ms, frame);
    *request = link->request.bytes;
    return kind == CONSECUTIVE && take_consecutive(&link->request, now_ms, frame) ? link->request.length : 0;
}

void isotp_respond(struct isotp *link, uint64_t now_ms, const uint8_t *bytes, size_t length,
                   struct queue *sent) {
    struct frame frame;
    link->frames_allowed = 0;
    if (length <= SINGLE_BYTES) {
        frame = padded_frame(SINGLE | length);
        memcpy(frame.data + 1, bytes, length);
        link->response.length = 0;
    } else {
        frame = padded_frame(FIRST | length >> 8);
        frame.data[1] = length & 0xFF;
        memcpy(frame.data + 2, bytes, FIRST_BYTES);
        memcpy(link->response.bytes, bytes, length);
        begin(&link->response, now_ms, length);
    }
    queue_add(sent, frame);
}

void isotp_step(struct isotp *link, uint64_t now_ms, struct queue *sent) {
    struct transfer *response = &link->response;
    size_t count = next_count(response, now_ms);
    if (count == 0 || link->frames_allowed == 0 || now_ms < link->sends_at_ms) return;
    struct frame frame = padded_frame(CONSECUTIVE | response->sequence);
    memcpy(frame.data + 1, response->bytes + response->done, count);
    queue_add(sent, frame);
    advance(response, now_ms, count);
    link->frames_allowed--;
    link->sends_at_ms = now_ms + link->gap_ms;
}
