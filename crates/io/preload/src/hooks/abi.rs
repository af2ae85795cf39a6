//! The types and numbers of 64-bit Linux. A test holds them to the `libc` crate's.

macro_rules! numbers {
    ($($name:ident = $value:expr),* $(,)?) => {
        $(pub(super) const $name: i32 = $value;)*

        #[test]
        fn the_numbers_are_libcs() {
            $(assert_eq!($name as i64, libc::$name as i64, stringify!($name));)*
        }
    };
}

numbers! {
    EINTR = 4, EAGAIN = 11, ENOENT = 2, EFAULT = 14, EINVAL = 22, EPIPE = 32, ERANGE = 34, EPROTONOSUPPORT = 93,
    EOPNOTSUPP = 95, ENETDOWN = 100, ECONNRESET = 104, ECONNREFUSED = 111,

    AF_UNIX = 1, AF_CAN = 29, CAN_RAW = 1, CAN_BCM = 2, CAN_ISOTP = 6, CAN_J1939 = 7,
    SOCK_RAW = 3, SOCK_SEQPACKET = 5, SOCK_NONBLOCK = 0x800, SOCK_CLOEXEC = 0x80000, O_CLOEXEC = 0x80000,

    SOL_SOCKET = 1, SOL_CAN_RAW = 101, SCM_RIGHTS = 1, CAN_RAW_FILTER = 1,
    SO_TYPE = 3, SO_RCVBUF = 8, SO_TIMESTAMP = 29, SO_RCVBUFFORCE = 33, SO_TIMESTAMPNS = 35, SO_TIMESTAMPING = 37,
    SO_DOMAIN = 39, SO_RXQ_OVFL = 40, SOF_TIMESTAMPING_SOFTWARE = 0x10,

    MSG_PEEK = 2, MSG_CTRUNC = 8, MSG_TRUNC = 0x20, MSG_DONTWAIT = 0x40, MSG_ERRQUEUE = 0x2000,
    MSG_NOSIGNAL = 0x4000, MSG_WAITFORONE = 0x10000,

    SIOCGIFNAME = 0x8910, SIOCGIFFLAGS = 0x8913, SIOCGIFMTU = 0x8921, SIOCGIFHWADDR = 0x8927,
    SIOCGIFINDEX = 0x8933, IFF_UP = 1, IFF_RUNNING = 0x40, IFF_NOARP = 0x80, ARPHRD_CAN = 280,
}

// The `libc` crate lacks these. The tests with C programs use them.
pub(super) const PTHREAD_CANCEL_DISABLE: i32 = 1;
pub(super) const SIOCGSTAMP: i32 = 0x8906;
pub(super) const SIOCGSTAMPNS: i32 = 0x8907;

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct IoVec {
    pub(super) base: *mut u8,
    pub(super) len: usize,
}

impl IoVec {
    pub(super) fn new(base: *const u8, len: usize) -> IoVec {
        IoVec { base: base.cast_mut(), len }
    }
}

#[repr(C)]
#[derive(Default)]
pub(super) struct Message {
    pub(super) name: *mut u8,
    pub(super) name_len: u32,
    pub(super) parts: *const IoVec,
    pub(super) part_count: usize,
    pub(super) control: *mut u8,
    pub(super) control_len: usize,
    pub(super) flags: i32,
}

impl Message {
    pub(super) fn of(parts: &[IoVec]) -> Message {
        Message { parts: parts.as_ptr(), part_count: parts.len(), ..Message::default() }
    }
}

/// `mmsghdr`
#[repr(C)]
pub(super) struct CountedMessage {
    pub(super) message: Message,
    pub(super) len: u32,
}

/// `cmsghdr`, with its data.
#[repr(C)]
pub(super) struct Control<T> {
    pub(super) len: usize,
    level: i32,
    kind: i32,
    data: T,
}

impl<T> Control<T> {
    pub(super) fn new(kind: i32, data: T) -> Control<T> {
        Control { len: size_of::<Control<()>>() + size_of::<T>(), level: SOL_SOCKET, kind, data }
    }
}

/// `sockaddr_un`
#[repr(C)]
pub(super) struct LocalAddress {
    pub(super) family: u16,
    pub(super) path: [u8; 108],
}

/// As much of `sockaddr_can` as a raw socket uses.
#[repr(C)]
pub(super) struct CanAddress {
    pub(super) family: u16,
    padding: u16,
    pub(super) link_index: i32,
}

impl CanAddress {
    pub(super) fn of(link_index: i32) -> CanAddress {
        CanAddress { family: AF_CAN as u16, padding: 0, link_index }
    }
}

/// The beginning of `ifreq`.
#[repr(C)]
pub(super) struct LinkRequest {
    pub(super) name: [u8; 16],
    pub(super) value: i32,
}

#[test]
fn the_layouts_are_libcs() {
    use core::mem::offset_of;

    for (ours, theirs) in [
        (size_of::<CountedMessage>(), size_of::<libc::mmsghdr>()),
        (offset_of!(Message, parts), offset_of!(libc::msghdr, msg_iov)),
        (offset_of!(Message, control_len), offset_of!(libc::msghdr, msg_controllen)),
        (offset_of!(Message, flags), offset_of!(libc::msghdr, msg_flags)),
        (size_of::<Control<()>>(), size_of::<libc::cmsghdr>()),
        (size_of::<LocalAddress>(), size_of::<libc::sockaddr_un>()),
        (offset_of!(CanAddress, link_index), offset_of!(libc::sockaddr_can, can_ifindex)),
        (offset_of!(LinkRequest, value), offset_of!(libc::ifreq, ifr_ifru)),
        (size_of::<[i64; 2]>(), size_of::<libc::timespec>()),
    ] {
        assert_eq!(ours, theirs);
    }
}
