//! Inspects and creates links, and says exactly what is missing when that fails.

use std::num::NonZeroU32;
use std::os::fd::OwnedFd;
use std::{fs, io};

use neli::consts::nl::NlmF;
use neli::consts::rtnl::{Iff, Ifla, IflaInfo, RtAddrFamily, Rtm};
use neli::consts::socket::NlFamily;
use neli::nl::{NlPayload, NlmsghdrBuilder};
use neli::rtnl::{Ifinfomsg, IfinfomsgBuilder, RtattrBuilder};
use neli::socket::synchronous::NlSocketHandle;
use neli::utils::Groups;
use rustix::net::netdevice::name_to_index;
use rustix::net::{AddressFamily, Protocol, SocketFlags, SocketType, socket_with};

use crate::Error;
use crate::raw_frame::FD_BYTES;

type Netlink<T> = Result<T, Box<dyn std::error::Error>>;

/// A link that may be opened.
pub(super) struct Usable {
    pub(super) index: u32,
    pub(super) carries_fd: bool,
}

/// Names this network namespace, apart from any other on any machine.
pub(crate) fn namespace() -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("{}/{}", boot.trim(), fs::read_link("/proc/self/ns/net").ok()?.display()))
}

pub(crate) fn are_up(links: &[String]) -> bool {
    links.iter().all(|link| check(link, true).is_ok())
}

/// Makes `link` usable, creating it if need be. One that is down stays so: someone meant that.
pub(crate) fn prepare(link: &str, allow_hardware: bool) -> Result<(), Error> {
    match check(link, allow_hardware) {
        Err(Error::NoLink(_)) => create(link),
        other => other.map(drop),
    }
}

/// The socketcan crate's `create_vcan` loses the kernel's reason for a refusal, and the cure depends on it.
fn create(link: &str) -> Result<(), Error> {
    let request = || -> Netlink<_> {
        let name = RtattrBuilder::default().rta_type(Ifla::Ifname).rta_payload(link).build()?;
        let kind = RtattrBuilder::default().rta_type(IflaInfo::Kind).rta_payload("vcan").build()?;
        let details = RtattrBuilder::default().rta_type(Ifla::Linkinfo).rta_payload(kind).build()?;
        // The default depends on the kernel, and `cansend` takes only this one for CAN FD.
        let mtu = RtattrBuilder::default().rta_type(Ifla::Mtu).rta_payload(FD_BYTES as u32).build()?;
        let link = IfinfomsgBuilder::default().up().rtattrs([name, mtu, details].into_iter().collect());
        ask(Rtm::Newlink, NlmF::CREATE | NlmF::ACK, link)
    };
    let cause = match request() {
        Ok(NlPayload::Err(refusal)) => io::Error::from_raw_os_error(-refusal.error()),
        Ok(_) => return Ok(()),
        Err(error) => io::Error::other(error.to_string()),
    };
    Err(match cause.raw_os_error() {
        Some(libc::EPERM | libc::EACCES) => Error::NoPermission(link.to_owned()),
        Some(libc::EOPNOTSUPP) => Error::NoVcanModule,
        _ => failure(link, cause),
    })
}

/// rustix goes round the C library, so this is the kernel's socket even under `acnet exec` and in the image.
pub(super) fn raw_socket() -> io::Result<OwnedFd> {
    let protocol = NonZeroU32::new(libc::CAN_RAW.cast_unsigned()).map(Protocol::from_raw);
    Ok(socket_with(AddressFamily::CAN, SocketType::RAW, SocketFlags::CLOEXEC, protocol)?)
}

pub(super) fn check(link: &str, allow_hardware: bool) -> Result<Usable, Error> {
    let socket = raw_socket().map_err(|error| match error.raw_os_error() {
        Some(libc::EAFNOSUPPORT | libc::EPROTONOSUPPORT) => Error::NoKernelCan,
        _ => failure(link, error),
    })?;
    let index = name_to_index(socket, link).map_err(|_| Error::NoLink(link.to_owned()))?;
    let info = query(index).map_err(|error| failure(link, io::Error::other(error.to_string())))?;
    if u16::from(info.ifi_type()) != libc::ARPHRD_CAN {
        Err(Error::NotCan(link.to_owned()))
    } else if !allow_hardware && !matches!(driver(&info).as_deref(), Some("vcan" | "vxcan")) {
        Err(Error::Hardware(link.to_owned()))
    } else if !info.ifi_flags().contains(Iff::UP) {
        Err(Error::LinkDown(link.to_owned()))
    } else {
        let mtu = info.rtattrs().get_attr_handle().get_attr_payload_as::<u32>(Ifla::Mtu);
        Ok(Usable { index, carries_fd: mtu.is_ok_and(|bytes| bytes as usize >= FD_BYTES) })
    }
}

pub(super) fn failure(link: &str, cause: io::Error) -> Error {
    Error::Link { link: link.to_owned(), cause }
}

/// The socketcan crate does not tell a link's driver, and sysfs files serial adapters under "virtual".
fn query(index: u32) -> Netlink<Ifinfomsg> {
    match ask(Rtm::Getlink, NlmF::empty(), IfinfomsgBuilder::default().ifi_index(index as i32))? {
        NlPayload::Payload(info) => Ok(info),
        _ => Err("it has just been deleted".into()),
    }
}

fn ask(action: Rtm, flags: NlmF, link: IfinfomsgBuilder) -> Netlink<NlPayload<Rtm, Ifinfomsg>> {
    let link = NlPayload::Payload(link.ifi_family(RtAddrFamily::Unspecified).build()?);
    let request = NlmsghdrBuilder::default().nl_type(action).nl_flags(NlmF::REQUEST | flags);
    let socket = NlSocketHandle::connect(NlFamily::Route, None, Groups::empty())?;
    socket.send(&request.nl_payload(link).build()?)?;
    let reply = socket.recv::<Rtm, Ifinfomsg>()?.0.next().ok_or("the kernel did not answer")??;
    Ok(reply.nl_payload().clone())
}

fn driver(info: &Ifinfomsg) -> Option<String> {
    let attributes = info.rtattrs().get_attr_handle();
    let details = attributes.get_attribute(Ifla::Linkinfo)?.get_attr_handle::<IflaInfo>().ok()?;
    details.get_attr_payload_as_with_len(IflaInfo::Kind).ok()
}
