/* What a program may expect of a raw CAN socket, on vcan0 and vcan1 with nothing else on them.
 * `sockets CASE` runs one case, and ends with status 1 at the first check that fails. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/can.h>
#include <linux/can/raw.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define FAILS(call, number) CHECK((call) == -1 && errno == (number))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PATIENCE_MS 60000

static void fail(int line, const char *condition) {
  fprintf(stderr, "line %d: %s (errno: %s)\n", line, condition, strerror(errno));
  exit(1);
}

static void set_int(int s, int level, int name, int value) {
  CHECK(setsockopt(s, level, name, &value, sizeof value) == 0);
}

static int get_int(int s, int level, int name) {
  int value = -1;
  CHECK(getsockopt(s, level, name, &value, &(socklen_t){sizeof value}) == 0);
  return value;
}

static int bind_to(int s, int index) {
  struct sockaddr_can address = {.can_family = AF_CAN, .can_ifindex = index};
  return bind(s, (struct sockaddr *)&address, sizeof address);
}

static int unbound(void) {
  int s = socket(PF_CAN, SOCK_RAW, CAN_RAW);
  CHECK(s >= 0);
  return s;
}

static int open_on(const char *link) {
  int s = unbound();
  CHECK(bind_to(s, link ? if_nametoindex(link) : 0) == 0);
  return s;
}

static struct can_frame frame_of(canid_t id) {
  return (struct can_frame){.can_id = id, .can_dlc = 3, .data = {0xA1, 0, 0xFF}};
}

static void put(int s, canid_t id) {
  struct can_frame frame = frame_of(id);
  CHECK(write(s, &frame, sizeof frame) == CAN_MTU);
}

static void await(int s) { CHECK(poll(&(struct pollfd){.fd = s, .events = POLLIN}, 1, PATIENCE_MS) == 1); }

static canid_t take(int s) {
  struct canfd_frame frame;
  await(s);
  CHECK(read(s, &frame, sizeof frame) == CAN_MTU);
  CHECK(frame.len == 3 && memcmp(frame.data, frame_of(0).data, CAN_MAX_DLEN) == 0);
  return frame.can_id;
}

static int is_empty(int s) { return poll(&(struct pollfd){.fd = s, .events = POLLIN}, 1, 0) == 0; }

struct received {
  struct can_frame frame;
  struct sockaddr_can from;
  _Alignas(struct cmsghdr) char control[256];
  struct msghdr message;
};

static void receive(int s, struct received *it) {
  struct iovec part = {&it->frame, sizeof it->frame};
  it->message = (struct msghdr){&it->from, sizeof it->from, &part, 1, it->control, sizeof it->control, 0};
  await(s);
  CHECK(recvmsg(s, &it->message, 0) == CAN_MTU);
}

static void *control(struct received *it, int type) {
  for (struct cmsghdr *c = CMSG_FIRSTHDR(&it->message); c; c = CMSG_NXTHDR(&it->message, c))
    if (c->cmsg_level == SOL_SOCKET && c->cmsg_type == type) return CMSG_DATA(c);
  return NULL;
}

static void links(void) {
  int s = unbound(), index = if_nametoindex("vcan1");
  char name[IF_NAMESIZE];
  CHECK(index > 0 && index != (int)if_nametoindex("vcan0") && if_nametoindex("lo") == 1);
  CHECK(strcmp(if_indextoname(index, name), "vcan1") == 0);
  struct ifreq request = {.ifr_name = "vcan1"};
  CHECK(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCGIFINDEX, &request) == 0 && request.ifr_ifindex == index);
  CHECK(ioctl(s, SIOCGIFFLAGS, &request) == 0 && request.ifr_flags & IFF_UP);
  CHECK(ioctl(s, SIOCGIFHWADDR, &request) == 0 && request.ifr_hwaddr.sa_family == ARPHRD_CAN);
  request = (struct ifreq){.ifr_ifindex = index};
  CHECK(ioctl(s, SIOCGIFNAME, &request) == 0 && strcmp(request.ifr_name, "vcan1") == 0);
  FAILS(ioctl(s, SIOCGIFINDEX, &(struct ifreq){.ifr_name = "can9"}), ENODEV);
  FAILS(bind_to(s, if_nametoindex("lo")), ENODEV);
  FAILS(bind(s, &(struct sockaddr){.sa_family = AF_INET}, sizeof(struct sockaddr)), EINVAL);

  struct sockaddr_can own;
  CHECK(bind_to(s, index) == 0 && getsockname(s, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0);
  CHECK(own.can_family == AF_CAN && own.can_ifindex == index);
  CHECK(get_int(s, SOL_SOCKET, SO_DOMAIN) == PF_CAN && get_int(s, SOL_SOCKET, SO_TYPE) == SOCK_RAW);
}

static void who_hears(void) {
  int sender = open_on("vcan0"), other = open_on("vcan0"), harness = open_on("vcan1"), late = unbound();
  put(sender, 1);
  CHECK(take(other) == 1 && is_empty(sender) && is_empty(harness));
  CHECK(bind_to(late, if_nametoindex("vcan0")) == 0 && is_empty(late));

  struct received it;
  set_int(sender, SOL_CAN_RAW, CAN_RAW_RECV_OWN_MSGS, 1);
  put(sender, 2 | CAN_EFF_FLAG);
  receive(sender, &it);
  CHECK(it.frame.can_id == (2 | CAN_EFF_FLAG) && it.message.msg_flags == (MSG_CONFIRM | MSG_DONTROUTE));
  receive(other, &it);
  CHECK(it.message.msg_flags == MSG_DONTROUTE && it.message.msg_controllen == 0);

  set_int(sender, SOL_CAN_RAW, CAN_RAW_LOOPBACK, 0);
  put(sender, 3);
  put(late, 4);
  CHECK(take(other) == 4 && take(sender) == 4);

  CHECK(bind_to(other, if_nametoindex("vcan1")) == 0);
  put(late, 5);
  put(harness, 6);
  CHECK(take(other) == 6);
}

static void any(void) {
  int all = open_on(NULL), vehicle = open_on("vcan0"), harness = open_on("vcan1");
  struct received it;
  put(harness, 1);
  receive(all, &it);
  CHECK(it.from.can_family == AF_CAN && it.from.can_ifindex == (int)if_nametoindex("vcan1"));
  CHECK(sendto(all, &it.frame, CAN_MTU, 0, (struct sockaddr *)&it.from, it.message.msg_namelen) == CAN_MTU);
  CHECK(take(harness) == 1 && is_empty(vehicle));

  put(vehicle, 2);
  await(all);
  CHECK(recvfrom(all, &it.frame, CAN_MTU, 0, (struct sockaddr *)&it.from, &(socklen_t){sizeof it.from}) > 0);
  CHECK(it.from.can_ifindex == (int)if_nametoindex("vcan0"));
  FAILS(write(all, &it.frame, CAN_MTU), ENXIO);
  FAILS(write(unbound(), &it.frame, CAN_MTU), ENXIO);
}

static void filters(void) {
  const canid_t ids[] = {0x123, 0x12F, 0x400, 0x123 | CAN_EFF_FLAG, 0x923 | CAN_EFF_FLAG};
  const struct {
    struct can_filter filters[2];
    int count, joined;
    const char *passes;
  } rows[] = {
      {{{0, 0}}, 0, 0, "-----"},
      {{{0x123, 0x7FF}}, 1, 0, "x--xx"},
      {{{0x123, 0xC00007FF}}, 1, 0, "x----"},
      {{{0x923, 0x8000FFFF}}, 1, 0, "x----"},
      {{{0x123 | CAN_EFF_FLAG, 0xDFFFFFFF}}, 1, 0, "---x-"},
      {{{0x123 | CAN_RTR_FLAG, 0x400007FF}}, 1, 0, "-----"},
      {{{0x123, 0xFFFFFFFF}}, 1, 0, "-----"},
      {{{0x400 | CAN_INV_FILTER, 0x7F0}}, 1, 0, "xx-xx"},
      {{{0x120, 0x7F0}, {0x123, 0x7FF}}, 2, 0, "xx-xx"},
      {{{0x120, 0x7F0}, {0x123 | CAN_INV_FILTER, 0x7FF}}, 2, 0, "xxxxx"},
      {{{0x120, 0x7F0}, {0x123 | CAN_INV_FILTER, 0x7FF}}, 2, 1, "-x---"},
  };
  int sender = open_on("vcan0"), witness = open_on("vcan0"), s = open_on("vcan0");
  for (size_t row = 0; row < COUNT(rows); row++) {
    socklen_t size = rows[row].count * sizeof(struct can_filter);
    CHECK(setsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, size ? rows[row].filters : NULL, size) == 0);
    set_int(s, SOL_CAN_RAW, CAN_RAW_JOIN_FILTERS, rows[row].joined);
    for (size_t place = 0; place < COUNT(ids); place++) {
      put(sender, ids[place]);
      CHECK(take(witness) == ids[place]);
      CHECK(rows[row].passes[place] == 'x' ? take(s) == ids[place] : is_empty(s));
    }
  }
}

static void options(void) {
  int s = unbound();
  static struct can_filter many[513] = {{1, 2}, [511] = {3, 4}}, back[513];
  socklen_t size = sizeof back;
  CHECK(getsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, back, &size) == 0 && size == 8 && back[0].can_mask == 0);
  FAILS(setsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, many, sizeof many), EINVAL);
  FAILS(setsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, many, 12), EINVAL);
  CHECK(setsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, many, 512 * 8) == 0);
  FAILS(getsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, back, &size), ERANGE);
  CHECK(getsockopt(s, SOL_CAN_RAW, CAN_RAW_FILTER, back, &size) == 0 && memcmp(many, back, sizeof many) == 0);

  CHECK(get_int(s, SOL_CAN_RAW, CAN_RAW_LOOPBACK) == 1 && get_int(s, SOL_CAN_RAW, CAN_RAW_FD_FRAMES) == 0);
  set_int(s, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1);
  set_int(s, SOL_CAN_RAW, CAN_RAW_ERR_FILTER, -1);
  CHECK(get_int(s, SOL_CAN_RAW, CAN_RAW_FD_FRAMES) == 1);
  CHECK(get_int(s, SOL_CAN_RAW, CAN_RAW_ERR_FILTER) == CAN_ERR_MASK);
  FAILS(setsockopt(s, SOL_CAN_RAW, CAN_RAW_LOOPBACK, "", 1), EINVAL);
  FAILS(setsockopt(s, SOL_CAN_RAW, 99, &s, sizeof s), ENOPROTOOPT);
}

static void bad_writes(void) {
  int sender = open_on("vcan0"), s = open_on("vcan0");
  char zeros[200] = {0};
  const size_t sizes[] = {0, 8, CAN_MTU - 1, CAN_MTU + 1, CANFD_MTU, sizeof zeros};
  for (size_t place = 0; place < COUNT(sizes); place++) FAILS(write(sender, zeros, sizes[place]), EINVAL);
  FAILS(write(sender, &((struct can_frame){.can_dlc = 9}), CAN_MTU), EINVAL);
  put(sender, 1);
  CHECK(take(s) == 1);
}

static void remote_frames(void) {
  int sender = open_on("vcan0"), s = open_on("vcan0"), for_data = open_on("vcan0"), for_remote = open_on("vcan0");
  struct can_filter data = {0x123, CAN_RTR_FLAG | 0x7FF}, remote = {CAN_RTR_FLAG, CAN_RTR_FLAG};
  CHECK(setsockopt(for_data, SOL_CAN_RAW, CAN_RAW_FILTER, &data, sizeof data) == 0);
  CHECK(setsockopt(for_remote, SOL_CAN_RAW, CAN_RAW_FILTER, &remote, sizeof remote) == 0);
  struct can_frame out = {.can_id = 0x123 | CAN_RTR_FLAG, .can_dlc = 5};
  CHECK(write(sender, &out, CAN_MTU) == CAN_MTU);
  put(sender, 0x123);
  struct received it;
  receive(s, &it);
  CHECK(memcmp(&it.frame, &out, CAN_MTU) == 0 && take(s) == 0x123);
  receive(for_remote, &it);
  CHECK(it.frame.can_id == out.can_id && is_empty(for_remote));
  CHECK(take(for_data) == 0x123 && is_empty(for_data));
}

static void fd_frames(void) {
  int sender = open_on("vcan0"), s = open_on("vcan0"), classic = open_on("vcan0");
  struct ifreq request = {.ifr_name = "vcan0"};
  CHECK(ioctl(s, SIOCGIFMTU, &request) == 0 && request.ifr_mtu == CANFD_MTU);
  set_int(sender, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1);
  set_int(s, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1);
  struct canfd_frame in, out = {.can_id = 0x123 | CAN_EFF_FLAG, .len = 64, .flags = CANFD_ESI, .data = {1, [63] = 2}};
  CHECK(write(sender, &out, CANFD_MTU) == CANFD_MTU);
  FAILS(write(sender, &((struct canfd_frame){.len = 65}), CANFD_MTU), EINVAL);
  put(sender, 1);
  await(s);
  CHECK(read(s, &in, sizeof in) == CANFD_MTU && in.can_id == out.can_id && in.len == 64);
  CHECK((in.flags & (CANFD_BRS | CANFD_ESI)) == CANFD_ESI && memcmp(in.data, out.data, 64) == 0);
  CHECK(take(s) == 1 && take(classic) == 1);
}

static void every_call(void) {
  int sender = open_on("vcan0"), s = open_on("vcan0");
  struct can_frame out = frame_of(1), in[4];
  struct iovec halves[] = {{&out, 5}, {(char *)&out + 5, CAN_MTU - 5}};
  struct mmsghdr outs[2] = {{.msg_hdr = {.msg_iov = halves, .msg_iovlen = 2}}}, ins[COUNT(in)];
  outs[1] = outs[0];
  CHECK(send(sender, &out, CAN_MTU, 0) == CAN_MTU && writev(sender, halves, 2) == CAN_MTU);
  CHECK(sendmsg(sender, &outs[0].msg_hdr, 0) == CAN_MTU);
  CHECK(sendmmsg(sender, outs, 2, 0) == 2 && outs[1].msg_len == CAN_MTU);
  put(sender, 2);

  /* A size that the compiler cannot see makes it call the fortified functions. */
  volatile size_t size = sizeof in;
  CHECK(recv(s, in, size, MSG_PEEK) == CAN_MTU && recvfrom(s, in, size, MSG_PEEK, NULL, NULL) == CAN_MTU);
  CHECK(read(s, in, size) == CAN_MTU && read(s, in, 0) == 0);
  CHECK(readv(s, (struct iovec[]){{&in[1], 3}, {(char *)&in[1] + 3, 20}}, 2) == CAN_MTU);
  CHECK(memcmp(&in[0], &out, CAN_MTU) == 0 && memcmp(&in[1], &out, CAN_MTU) == 0);
  struct msghdr small = {.msg_iov = &(struct iovec){in, 4}, .msg_iovlen = 1};
  CHECK(recvmsg(s, &small, 0) == 4 && small.msg_flags & MSG_TRUNC);

  struct iovec parts[COUNT(in)];
  for (size_t place = 0; place < COUNT(in); place++) {
    parts[place] = (struct iovec){&in[place], CAN_MTU};
    ins[place] = (struct mmsghdr){.msg_hdr = {.msg_iov = &parts[place], .msg_iovlen = 1}};
  }
  CHECK(recvmmsg(s, ins, COUNT(ins), MSG_WAITFORONE, NULL) == 3);
  CHECK(ins[2].msg_len == CAN_MTU && in[2].can_id == 2);

  FILE *file = fdopen(sender, "w");
  CHECK(fwrite(&out, CAN_MTU, 1, file) == 1 && fflush(file) == 0 && take(s) == 1);
}

static void on_alarm(int number) { (void)number; }

static void waiting(void) {
  int sender = open_on("vcan0"), s = socket(PF_CAN, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, CAN_RAW);
  int epoll = epoll_create1(0);
  struct can_frame frame;
  struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = s};
  CHECK(fcntl(s, F_GETFD) == FD_CLOEXEC && fcntl(sender, F_GETFD) == 0);
  CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, s, &event) == 0 && bind_to(s, if_nametoindex("vcan0")) == 0);
  CHECK(epoll_wait(epoll, &event, 1, 0) == 0);
  FAILS(read(s, &frame, sizeof frame), EAGAIN);
  for (canid_t id = 1; id < 4; id++) {
    put(sender, id);
    CHECK(epoll_wait(epoll, &event, 1, PATIENCE_MS) == 1 && event.events == EPOLLIN && take(s) == id);
  }

  /* python-can gives up if a socket is not writable at once. */
  for (int sent = 0; sent < 500; sent++) {
    CHECK(poll(&(struct pollfd){.fd = sender, .events = POLLOUT}, 1, 0) == 1);
    put(sender, 1);
  }

  FAILS(recv(sender, &frame, sizeof frame, MSG_DONTWAIT), EAGAIN);
  CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL) == 0);
  ualarm(200, 200);
  FAILS(read(sender, &frame, sizeof frame), EINTR);
  for (int sent = 0; sent < 100; sent++) put(sender, 1);
  ualarm(0, 0);
  CHECK(setsockopt(sender, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval)) == 0);
  FAILS(read(sender, &frame, sizeof frame), EAGAIN);
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

static double now_s(void) {
  struct timeval time;
  gettimeofday(&time, NULL);
  return seconds(time);
}

static void timestamps(void) {
  int sender = open_on("vcan0"), plain = open_on("vcan0"), micro = open_on("vcan0");
  int nano = open_on("vcan0"), stamping = open_on("vcan0");
  struct timeval asked;
  FAILS(ioctl(plain, SIOCGSTAMP, &asked), ENOENT);
  set_int(micro, SOL_SOCKET, SO_TIMESTAMP, 1);
  set_int(nano, SOL_SOCKET, SO_TIMESTAMPNS, 1);
  set_int(stamping, SOL_SOCKET, SO_TIMESTAMPING, SOF_TIMESTAMPING_SOFTWARE | SOF_TIMESTAMPING_RX_SOFTWARE);
  /* The kernel begins to stamp frames a moment after it is asked to. */
  usleep(100000);
  double before_s = now_s();
  put(sender, 1);
  await(plain);
  double after_s = now_s();

  struct received it;
  receive(micro, &it);
  struct timeval time = *(struct timeval *)control(&it, SO_TIMESTAMP);
  CHECK(before_s <= seconds(time) && seconds(time) <= after_s);
  receive(nano, &it);
  struct timespec fine = *(struct timespec *)control(&it, SO_TIMESTAMPNS);
  CHECK(fine.tv_sec == time.tv_sec && fine.tv_nsec / 1000 == time.tv_usec && !control(&it, SO_TIMESTAMP));
  receive(stamping, &it);
  CHECK(memcmp(control(&it, SO_TIMESTAMPING), &fine, sizeof fine) == 0);
  CHECK(take(plain) == 1 && ioctl(plain, SIOCGSTAMP, &asked) == 0 && seconds(asked) == seconds(time));
  struct timespec asked_fine;
  CHECK(ioctl(plain, SIOCGSTAMPNS, &asked_fine) == 0 && asked_fine.tv_nsec == fine.tv_nsec);
}

/* Sends too much, and tells how many frames the socket kept. They must be the oldest, and the rest counted. */
static unsigned overflow(int s) {
  const unsigned sent = 1500;
  int sender = open_on("vcan0");
  set_int(s, SOL_SOCKET, SO_RXQ_OVFL, 1);
  for (unsigned id = 0; id < sent; id++) put(sender, id);
  struct received it;
  unsigned kept = 0;
  for (; !is_empty(s); kept++) {
    receive(s, &it);
    CHECK(it.frame.can_id == kept && !control(&it, SO_RXQ_OVFL));
  }
  put(sender, 0x7FF);
  receive(s, &it);
  CHECK(it.frame.can_id == 0x7FF && *(unsigned *)control(&it, SO_RXQ_OVFL) == sent - kept);
  return kept;
}

static void slow_reader(void) {
  int s = open_on("vcan0");
  set_int(s, SOL_SOCKET, SO_RCVBUF, 100000);
  unsigned usual = overflow(s);
  s = open_on("vcan0");
  set_int(s, SOL_SOCKET, SO_RCVBUF, 10000);
  unsigned small = overflow(s);
  printf("kept %u and %u\n", usual, small);
  /* The buffer is twice what was asked for, and kernels charge it between 512 and 1280 bytes for a frame. */
  CHECK(usual >= 200000 / 1280 && usual <= 200000 / 512 && small >= usual / 11 && small <= usual / 9);
}

static void sharing(void) {
  int first = open_on("vcan0"), s = open_on("vcan0"), copy = fcntl(first, F_DUPFD, 100), status;
  CHECK(close(first) == 0);
  put(copy, 1);
  CHECK(take(s) == 1);

  /* The number is a pipe's now. */
  int ends[2];
  char text[4];
  CHECK(pipe(ends) == 0 && ends[0] == first && write(ends[1], "abc", 3) == 3 && read(first, text, 4) == 3);

  if (fork() == 0) {
    CHECK(dup2(copy, 0) == 0);
    put(0, take(0) + 1);
    execl("/proc/self/exe", "sockets", "inheritor", NULL);
  }
  for (canid_t id = 2; id < 6; id += 2) {
    put(s, id);
    CHECK(take(s) == id + 1);
  }
  CHECK(wait(&status) > 0 && status == 0);
}

static void inheritor(void) { put(0, take(0) + 1); }

static void *send_some(void *s) {
  for (canid_t id = 0; id < 25; id++) put(*(int *)s, id);
  return NULL;
}

static void *read_for_ever(void *s) {
  struct can_frame frame;
  while (read(*(int *)s, &frame, sizeof frame) > 0) continue;
  return NULL;
}

static void *write_for_ever(void *s) {
  struct can_frame frame = frame_of(1);
  while (write(*(int *)s, &frame, sizeof frame) > 0) continue;
  return NULL;
}

/* The lowest descriptors that are free. */
static int sum_of_free(void) {
  int sum = 0, taken[8];
  for (size_t place = 0; place < COUNT(taken); place++) sum += taken[place] = dup(2);
  for (size_t place = 0; place < COUNT(taken); place++) close(taken[place]);
  return sum;
}

static void threads(void) {
  int sender = open_on("vcan0"), s = open_on("vcan0");
  pthread_t reader, senders[4];
  CHECK(pthread_create(&reader, NULL, read_for_ever, &sender) == 0);
  for (size_t i = 0; i < COUNT(senders); i++) CHECK(pthread_create(&senders[i], NULL, send_some, &sender) == 0);
  canid_t sum = 0;
  for (int frames = 0; frames < 100; frames++) sum += take(s);
  for (size_t i = 0; i < COUNT(senders); i++) CHECK(pthread_join(senders[i], NULL) == 0);
  void *result;
  CHECK(sum == 4 * 300 && pthread_cancel(reader) == 0);
  CHECK(pthread_join(reader, &result) == 0 && result == PTHREAD_CANCELED);

  int free_before = sum_of_free();
  for (int round = 0; round < 20; round++) {
    CHECK(pthread_create(&senders[0], NULL, write_for_ever, &sender) == 0 && take(s) == 1);
    CHECK(pthread_cancel(senders[0]) == 0 && pthread_join(senders[0], &result) == 0);
    while (!is_empty(s)) take(s);
  }
  CHECK(result == PTHREAD_CANCELED && sum_of_free() == free_before);
}

/* The cases below need the test's help. */

static void reads_by_stdio(void) { CHECK(fdopen(open_on("vcan0"), "r")); }

static void sends_and_dies(void) {
  int s = open_on("vcan0");
  for (canid_t id = 0; id < 200; id++) put(s, id);
  raise(SIGKILL);
}

static void loses_the_network(void) {
  int s = open_on("vcan0");
  struct can_frame frame = frame_of(1);
  puts("bound");
  FAILS(read(s, &frame, sizeof frame), ENETDOWN);
  FAILS(write(s, &frame, sizeof frame), ENETDOWN);
  puts("lost");
  CHECK(take(s) == 0x123);
}

int main(int count, char **words) {
#define CASE(name) {#name, name}
  const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {
      CASE(links),   CASE(who_hears),  CASE(any),         CASE(filters), CASE(options),   CASE(bad_writes),
      CASE(waiting), CASE(every_call), CASE(timestamps),  CASE(sharing), CASE(inheritor), CASE(threads),
      CASE(slow_reader), CASE(reads_by_stdio), CASE(sends_and_dies), CASE(loses_the_network),
      CASE(remote_frames), CASE(fd_frames),
  };
  setlinebuf(stdout);
  for (size_t place = 0; place < COUNT(cases); place++) {
    if (count == 2 && strcmp(words[1], cases[place].name) == 0) {
      cases[place].run();
      return 0;
    }
  }
  fputs("there is no such case\n", stderr);
  return 2;
}
